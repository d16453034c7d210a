// Lets the sandbox of a non-root user write to system directories.
//
// An overlay cannot copy up a directory whose owner is not mapped in the user namespace. The skeleton is a
// copy of the system's directory tree, without files, that the user owns. With the skeleton layered over the
// system, the user owns every directory, so a job can add and delete files anywhere.
#pragma once

#include "agent/outer/cache_directory.hpp"
#include "base/directory_lock.hpp"

namespace wheelmill::agent {

struct Skeleton {
  std::string path;
  DirectoryLock hold;
};

// Returns the skeleton, locked against removal. It is rebuilt only after packages are installed or removed.
Result<Skeleton> hold_skeleton(const CacheDirectory& cache);

}  // namespace wheelmill::agent
