// The layout of a machine's cache directory. All of it can be made again, so any part may be deleted between
// runs.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

struct CacheDirectory {
  std::string
      root;  // The directory of this user. In a shared cache, some parts lie outside: see privacy.hpp.

  std::string objects() const;
  // pip's, uv's and conda's caches.
  std::string downloads() const { return root + "/downloads"; }
  // Programs that actions install once.
  std::string tools() const { return root + "/tools"; }
  // The engine's: fetched actions, what actions/cache keeps, and concurrency groups.
  std::string actions() const { return root + "/actions"; }
  std::string action_caches() const { return root + "/action-caches"; }
  std::string concurrency() const;
  // How much disk each job took.
  std::string footprints() const { return root + "/footprints"; }
  // These have a directory for each machine, since a cluster's machines may share a home.
  std::string ledger() const;
  std::string claims() const;
  std::string jobs() const;
  std::string skeletons() const;
};

// Removes the directories in `parent` whose DirectoryLock nobody holds. A power cut or an upgrade left them.
void remove_unheld_directories(const std::string& parent);

// A failed job's directory may be left for `wheelmill shell`, and is then no leftover.
Result<> mark_as_left(const std::string& job_directory);
// Those in `jobs`, the latest first.
Strings left_directories(const std::string& jobs);

}  // namespace wheelmill::agent
