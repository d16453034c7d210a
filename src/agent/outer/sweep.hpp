// Frees disk space in a machine's cache directory. `cache gc` does this on its own machine, and has an agent
// do it on each other machine.
#pragma once

#include <functional>
#include <vector>

#include "agent/outer/cache_directory.hpp"
#include "agent/protocol/job_spec.hpp"
#include "base/directory_lock.hpp"
#include "base/tree_usage.hpp"

namespace wheelmill::agent {

// Files that are removed together or not at all. `remove` fails if they must be kept.
struct RemovalUnit {
  TreeUsage usage;
  std::function<Result<>()> remove;
};

// Each function here that returns text returns one line for each kind of item that it removed.

// Removes units, oldest first, until the limits are met.
std::string sweep(std::vector<RemovalUnit> units, const SweepLimits& limits, std::string_view plural);

// Moves the path to the trash in `top` before deleting it, so that no other process sees it half deleted.
// `lock` is the path's own lock, if it has one.
Result<> discard(const std::string& path, const std::string& top, DirectoryLock lock = {});
void empty_trash(const std::string& top);

// Removes the directories of killed jobs, and the oldest of those that failed jobs have kept.
std::string sweep_jobs(const std::string& jobs, const SweepLimits& limits);
// Sweeps every cache except the object cache. The caller must hold the exclusive lock on `cache.root`.
std::string sweep_caches(const CacheDirectory& cache, const SweepLimits& limits);

// Does all of `cache gc` on an SSH host or a Slurm node.
std::string clean_remote_machine(const JobSpec& spec);

}  // namespace wheelmill::agent
