// A small HTTP server on a TCP port, for serving reports and the package index.
//
// It has few clients, so it uses a fixed pool of threads with blocking I/O.
#pragma once

#include <stop_token>
#include <string>

#include "base/fd.hpp"
#include "http/http.hpp"

namespace wheelmill::http {

struct Listener {
  Fd socket;
  std::string url;  // Includes the actual port, and ends with a slash.
};

// Port 0 means any free port.
Result<Listener> listen_on(const std::string& host, const std::string& port);

using ConnectionHandler = std::function<Response(const Request& request, const Fd& connection)>;

// Serves requests until a stop is requested. The handler is called from several threads.
void serve(const Listener& listener, const std::stop_token& stop, const ConnectionHandler& handler);

}  // namespace wheelmill::http
