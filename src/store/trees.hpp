// Measures and copies directory trees.
//
// Runs and releases share large files through hard links, so the functions here take such links into account.
#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace wheelmill::store {

struct TreeUsage {
  uint64_t bytes = 0;   // Space on disk. A file with N hard links counts 1/N for each link.
  int64_t changed = 0;  // When anything in the tree last changed, in seconds since 1970.
};

// Does not follow symbolic links. Unreadable parts count as empty.
TreeUsage usage_of(const std::string& path);

enum class Copy { hard_link, bytes };

// Copies a file or a whole directory, and replaces existing files. If a hard link cannot be made, it copies
// the bytes.
Result<> copy_tree(const std::string& from, const std::string& to, Copy how);

}  // namespace wheelmill::store
