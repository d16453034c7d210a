// The stores that the jobs of one run share.
#pragma once

#include "actions/checkout/action_archives.hpp"
#include "actions/checkout/repositories.hpp"
#include "app/prepare/preparation.hpp"
#include "forge/server/remotes.hpp"
#include "store/releases/publisher.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::app {

// Its parts point into each other, so it stays where it is made.
struct RunServices {
  // For a `release` event it makes the release, and puts that into the occasion's payload.
  RunServices(Preparation& prepared, const store::RunDirectory& directory, store::Snapshot& snapshot);

  store::Artifacts artifacts;
  store::Caches caches;
  actions::Repositories repositories;
  actions::ActionArchives archives;
  store::Publisher publisher;
  forge::Remotes remotes;
  actions::Services services;
};

}  // namespace wheelmill::app
