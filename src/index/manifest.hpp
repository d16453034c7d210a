// Records which files in a static index wheelmill wrote, so that it never overwrites or deletes the user's
// files. The file `.wheelmill-index` has a line with the format version, and then one path on each line.
#pragma once

#include <set>
#include <string>

#include "base/error.hpp"

namespace wheelmill::index {

// The paths are relative to the index's directory.
using Paths = std::set<std::string>;

// Returns an empty set if the directory has no manifest.
Result<Paths> read_manifest(const std::string& directory);
Result<> write_manifest(const std::string& directory, const Paths& paths);

}  // namespace wheelmill::index
