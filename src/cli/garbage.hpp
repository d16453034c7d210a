// What `cache gc` does to all but the object cache.
#pragma once

#include <optional>

#include "cli/settings.hpp"

namespace wheelmill::cli {

struct GarbageLimits {
  uint64_t max_bytes = 0;  // Of each cache. Runs and releases have the setting `runs_bytes`.
  std::optional<int64_t> max_age_seconds;
};

// Removes nothing that is in use. Returns a line for each kind of thing that it removed or had to leave.
Result<std::string> collect_other_garbage(const Settings& settings, const GarbageLimits& limits);

}  // namespace wheelmill::cli
