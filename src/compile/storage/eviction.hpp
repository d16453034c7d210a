// Measures the cache directory, and keeps it within a size limit by removing the least recently used files.
//
// There is no index to keep up to date: a file's modification time is the time of its last use. So each
// function here lists the whole directory, and all of them are safe to call while compiles run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace wheelmill::compile {

struct CacheStats {
  uint64_t entries = 0;  // The number of whole objects.
  uint64_t bytes = 0;    // The size of all files: objects, phases, histories and notes.
};

// Returns what the cache holds. A directory that does not exist counts as an empty cache.
Result<CacheStats> stats(const std::string& objects);

// Removes the least recently used files until at most `max_bytes` remain, so 0 empties the cache. Also
// removes the files that have not been used for `max_age_seconds`. Returns what it removed.
Result<CacheStats> evict(const std::string& objects, uint64_t max_bytes,
                         std::optional<int64_t> max_age_seconds = std::nullopt);

// Calls `evict` at most once a minute across all launchers, because listing the whole cache is slow.
Result<> evict_if_due(const std::string& objects, uint64_t max_bytes);

}  // namespace wheelmill::compile
