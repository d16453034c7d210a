// Copies directory trees. Runs and releases share large files through hard links.
#pragma once

#include "base/error.hpp"

namespace wheelmill::store {

enum class Copy { hard_link, bytes };

// Copies a file or a whole directory, and replaces existing files. If a hard link cannot be made, it copies
// the bytes.
Result<> copy_tree(const std::string& from, const std::string& to, Copy how);

}  // namespace wheelmill::store
