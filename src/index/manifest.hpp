// The file `.wheelmill-index` in a static index: a line with the format's version, then each path that
// wheelmill wrote there.
#pragma once

#include <set>
#include <string>

#include "base/error.hpp"

namespace wheelmill::index {

// Relative to the index's folder.
using Paths = std::set<std::string>;

// Empty for a folder that has none.
Result<Paths> read_manifest(const std::string& folder);
Result<> write_manifest(const std::string& folder, const Paths& paths);

}  // namespace wheelmill::index
