// Exports the cache to one file and imports it again, so that it can be moved to another machine.
//
// The file starts with the line "wheelmill cache 1". Each stored file follows as the line "SECTION KEY SIZE
// LAST_USE" and then its bytes. The last line is "end". LAST_USE is in seconds since 1970.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "compile/storage/eviction.hpp"

namespace wheelmill::compile {

// Exports the files that `evict` would keep with the same limits. The export is written atomically.
Result<CacheStats> export_cache(const std::string& objects, const std::string& path, uint64_t max_bytes,
                                std::optional<int64_t> max_age_seconds);

// Adds the files that the cache does not have yet, and returns what it added. If the export is damaged, the
// files before the damage stay imported.
Result<CacheStats> import_cache(const std::string& objects, const std::string& path);

}  // namespace wheelmill::compile
