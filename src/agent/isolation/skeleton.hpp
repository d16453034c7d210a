// A copy of the system's directories, without their files, that an ordinary user owns.
//
// An overlay cannot copy up a directory whose owner is unknown to its user namespace. With the skeleton laid
// over the system, every directory is the user's, so that a job can add and delete files anywhere.
#pragma once

#include "agent/outer/cache_directory.hpp"
#include "base/directory_lock.hpp"

namespace wheelmill::agent {

struct Skeleton {
  std::string path;
  DirectoryLock hold;
};

// Reuses the skeleton until packages are installed or removed.
Result<Skeleton> hold_skeleton(const CacheDirectory& cache);

}  // namespace wheelmill::agent
