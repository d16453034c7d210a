// Answers the requests of installers and browsers. pages.hpp has the addresses.
#pragma once

#include "forge/http.hpp"
#include "index/catalog.hpp"

namespace wheelmill::index {

// Only files of the catalog can be had: no part of a request becomes a path.
forge::Response respond(const Catalog& catalog, const forge::Request& request);

}  // namespace wheelmill::index
