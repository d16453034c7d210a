// What `cache gc` does to all but the object cache.
#pragma once

#include <optional>

#include "app/config/settings.hpp"
#include "app/notify.hpp"
#include "base/directory_lock.hpp"

namespace wheelmill::app {

struct GarbageLimits {
  uint64_t max_bytes = 0;  // Of each cache. Runs and releases have the setting `runs_bytes`.
  std::optional<int64_t> max_age_seconds;
  bool delete_wheels = false;  // Also remove runs whose artifacts hold the only copy of a wheel.
};

// Keeps `cache gc` away from the downloads, tools, actions and releases while the lock is held. If `cache gc`
// is running, this says so and waits.
Result<DirectoryLock> protect_cache_from_gc(const Settings& settings, const Notify& notify);

// Removes nothing that is in use, and no release or package that has not been pushed. Returns a line for each
// kind of thing that it removed or had to leave.
Result<std::string> collect_other_garbage(const Settings& settings, const GarbageLimits& limits);

}  // namespace wheelmill::app
