// Writes an index as static files, so that any web server or GitHub Pages can host it.
#pragma once

#include <string>

#include "index/pages.hpp"

namespace wheelmill::index {

// Replaces or removes only files that an earlier call wrote, and refuses to overwrite any other file.
Result<> write_index(const Catalog& catalog, const Hosting& hosting, const std::string& directory);

}  // namespace wheelmill::index
