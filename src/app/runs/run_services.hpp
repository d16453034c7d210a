// Owns the stores and services that all jobs of one run share: artifacts, caches, repositories and releases.
#pragma once

#include "actions/checkout/action_archives.hpp"
#include "actions/checkout/repositories.hpp"
#include "app/prepare/preparation.hpp"
#include "forge/server/remotes.hpp"
#include "store/releases/publisher.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::app {

// The members refer to each other, so this object must not be copied or moved.
struct RunServices {
  RunServices(const Preparation& prepared, const store::RunDirectory& directory, store::Snapshot& snapshot);

  // For a `release` event, creates the local release and adds it to the event's payload.
  void prepare_release_event(Preparation& prepared);

  store::Artifacts artifacts;
  store::Caches caches;
  actions::Repositories repositories;
  actions::ActionArchives archives;
  store::Publisher publisher;
  forge::Remotes remotes;
  actions::Services services;
};

}  // namespace wheelmill::app
