// Frees disk space for `cache gc`: old runs, pushed releases, failed jobs' directories, and every cache
// except the object cache, which the `compile` library trims.
//
// Runs may be active at the same time, so locks protect whatever is in use.
#pragma once

#include "app/config/settings.hpp"
#include "app/notify.hpp"
#include "base/directory_lock.hpp"

namespace wheelmill::app {

struct GarbageLimits {
  // The limits for each cache. For their size, runs and releases use the setting `runs_bytes` instead.
  agent::SweepLimits each;
  bool delete_wheels = false;  // Also remove runs that hold the only copy of a wheel.
};

// While the returned lock is held, `cache gc` does not remove downloads, tools, actions or releases. If
// `cache gc` is running, this tells the user and waits.
Result<DirectoryLock> protect_cache_from_gc(const Settings& settings, const Notify& notify);

// Never removes files that are in use, or a release or package that has not been pushed. Returns one line for
// each kind of item that was removed or had to be kept.
Result<std::string> collect_other_garbage(const Settings& settings, const GarbageLimits& limits);

}  // namespace wheelmill::app
