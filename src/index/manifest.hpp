// The file `.wheelmill-index` in a static index: a line with the format's version, then each path that
// wheelmill wrote there.
#pragma once

#include <set>
#include <string>

#include "base/error.hpp"

namespace wheelmill::index {

// Relative to the index's directory.
using Paths = std::set<std::string>;

// Empty for a directory that has none.
Result<Paths> read_manifest(const std::string& directory);
Result<> write_manifest(const std::string& directory, const Paths& paths);

}  // namespace wheelmill::index
