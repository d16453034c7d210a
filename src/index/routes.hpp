// Answers the HTTP requests of installers and browsers for `wheelmill serve`. pages.hpp lists the URLs.
#pragma once

#include "http/http.hpp"
#include "index/catalog.hpp"

namespace wheelmill::index {

// Whether the request is for the top page, which is meant for browsers.
bool is_picker_request(const http::Request& request);

// Serves only files in the catalog. No part of a request is ever used as a file path.
http::Response respond(const Catalog& catalog, const http::Request& request, bool link_to_runs);

}  // namespace wheelmill::index
