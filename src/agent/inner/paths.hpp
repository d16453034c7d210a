// Expands patterns as the cache actions do: to the paths that they name, and not to what a directory holds.
#pragma once

#include <vector>

#include "base/glob.hpp"

namespace wheelmill::agent {

// Files, directories and links, sorted. A negated pattern takes back only the very paths that it names.
Strings find_paths(const std::vector<Glob>& globs);

}  // namespace wheelmill::agent
