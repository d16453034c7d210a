// Carrying a cache to another machine as one file.
//
// The file is the line "wheelmill cache 1"; for each stored file the line "SHELF KEY SIZE LAST_USE" and its
// bytes; and the line "end". LAST_USE is in seconds since 1970.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "compile/storage/eviction.hpp"

namespace wheelmill::compile {

// Writes what `evict` would keep within the same limits. The file appears whole or not at all.
Result<CacheStats> export_cache(const std::string& objects, const std::string& path, uint64_t max_bytes,
                                std::optional<int64_t> max_age_seconds);

// Adds what the cache lacks, and says how much that was. Whatever precedes a fault in the file is kept.
Result<CacheStats> import_cache(const std::string& objects, const std::string& path);

}  // namespace wheelmill::compile
