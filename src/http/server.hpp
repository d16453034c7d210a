// Listens on a TCP port, and gives each request to a handler.
#pragma once

#include <stop_token>
#include <string>

#include "base/fd.hpp"
#include "http/http.hpp"

namespace wheelmill::http {

struct Listener {
  Fd socket;
  std::string url;  // With the port that it got, and a final slash.
};

// Port 0 means any that is free.
Result<Listener> listen_on(const std::string& host, const std::string& port);

using ConnectionHandler = std::function<Response(const Request& request, const Fd& connection)>;

// Until `stop`. The handler is called from several threads.
void serve(const Listener& listener, const std::stop_token& stop, const ConnectionHandler& handler);

}  // namespace wheelmill::http
