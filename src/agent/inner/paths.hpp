// Expands glob patterns as the cache actions do. Unlike `find_files`, a matching directory is returned itself
// and is not replaced by its contents.
#pragma once

#include <vector>

#include "base/glob.hpp"

namespace wheelmill::agent {

// Returns sorted files, directories and links. A negated pattern removes only the exact paths that it
// matches, and not their contents.
Strings find_paths(const std::vector<Glob>& globs);

}  // namespace wheelmill::agent
