// The stores that the jobs of one run share.
#pragma once

#include "actions/action_archives.hpp"
#include "actions/repositories.hpp"
#include "cli/preparation.hpp"
#include "forge/remotes.hpp"
#include "store/publisher.hpp"
#include "store/run_folder.hpp"

namespace wheelmill::cli {

// Its parts point into each other, so it stays where it is made.
struct RunServices {
  // For a `release` event it makes the release, and puts that into the occasion's payload.
  RunServices(Preparation& prepared, const store::RunFolder& folder, store::Snapshot& snapshot);

  store::Artifacts artifacts;
  store::Caches caches;
  actions::Repositories repositories;
  actions::ActionArchives archives;
  store::Publisher publisher;
  forge::Remotes remotes;
  actions::Services services;
};

}  // namespace wheelmill::cli
