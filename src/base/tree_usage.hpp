// Measures a directory tree. Runs and releases share large files through hard links, so those count once.
#pragma once

#include <cstdint>
#include <string>

namespace wheelmill {

struct TreeUsage {
  uint64_t bytes = 0;   // Space on disk. A file with N hard links counts 1/N for each link.
  int64_t changed = 0;  // When anything in the tree last changed, in seconds since 1970.
};

// Does not follow symbolic links. Unreadable parts count as empty.
TreeUsage usage_of(const std::string& path);

}  // namespace wheelmill
