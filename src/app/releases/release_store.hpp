// Opens the release store for a command, with the result of every run in it.
//
// A run records its own result in the store when it ends. The result is missing if the run was killed, if the
// disk was full, or if an older version of wheelmill wrote the store. A missing result is copied from the
// history, once.
#pragma once

#include "app/config/settings.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::app {

// Every rehearsal, newest first. A release has only the assets that are stored in it.
struct ReleaseStore {
  std::vector<store::Release> releases;
  std::vector<store::Package> packages;
};

// Works on a full or read-only disk too: results that cannot be written are still returned.
Result<ReleaseStore> read_release_store(const Settings& settings);

// Only copies the missing results into the store. A run needs this before it publishes.
Result<> copy_results_from_history(const Settings& settings);

}  // namespace wheelmill::app
