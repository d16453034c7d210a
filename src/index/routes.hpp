// Answers the requests of installers and browsers. pages.hpp has the addresses.
#pragma once

#include "forge/http.hpp"
#include "index/catalog.hpp"

namespace wheelmill::index {

// Whether it asks for the page at the top.
bool is_for_people(const forge::Request& request);

// Only files of the catalog can be had: no part of a request becomes a path.
forge::Response respond(const Catalog& catalog, const forge::Request& request, bool link_to_runs);

}  // namespace wheelmill::index
