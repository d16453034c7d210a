// Whole directories: their size and age, and copies that take no room.
#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace wheelmill::store {

struct TreeUsage {
  uint64_t bytes = 0;   // On disk. A file with several names counts in equal parts.
  int64_t changed = 0;  // When anything in it last changed, in seconds since 1970.
};

// Follows no link. What cannot be read counts as nothing.
TreeUsage usage_of(const std::string& path);

enum class Copy { hard_link, bytes };

// A file, or a directory with all in it. A link that cannot be made becomes a copy. Files in the way are
// replaced.
Result<> copy_tree(const std::string& from, const std::string& to, Copy how);

}  // namespace wheelmill::store
