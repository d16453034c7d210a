// Answers the requests of installers and browsers. pages.hpp has the addresses.
#pragma once

#include "http/http.hpp"
#include "index/catalog.hpp"

namespace wheelmill::index {

// Whether it asks for the page at the top.
bool is_for_people(const http::Request& request);

// Only files of the catalog can be had: no part of a request becomes a path.
http::Response respond(const Catalog& catalog, const http::Request& request, bool link_to_runs);

}  // namespace wheelmill::index
