// The stores that the jobs of one run share.
#pragma once

#include "actions/action_archives.hpp"
#include "actions/repositories.hpp"
#include "cli/preparation.hpp"
#include "store/run_folder.hpp"

namespace wheelmill::cli {

// Its parts point into each other, so it stays where it is made.
struct RunServices {
  RunServices(const Preparation& prepared, const store::RunFolder& folder, store::Snapshot& snapshot);

  store::Artifacts artifacts;
  store::Caches caches;
  actions::Repositories repositories;
  actions::ActionArchives archives;
  actions::Services services;
};

}  // namespace wheelmill::cli
