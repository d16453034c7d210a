// Writes an index as files, for any web server or for GitHub Pages.
#pragma once

#include <string>

#include "index/pages.hpp"

namespace wheelmill::index {

// Replaces or removes only what an earlier call wrote, and refuses to overwrite any other file.
Result<> write_index(const Catalog& catalog, const Hosting& hosting, const std::string& directory);

}  // namespace wheelmill::index
