// One HTTP request to a real service, made by libcurl.
#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::http {

struct Transfer {
  std::string method = "GET";
  std::string url;
  Strings headers;  // Each "Name: value". Authorization follows no redirect to another host.
  std::string body;
  std::string file;  // Streamed in place of `body`.
  std::function<void(std::string_view)>
      sink;  // Takes the body of a successful answer, which is then not kept.
};

struct Answer {
  int status = 0;     // 0 when the connection failed or broke.
  StringMap headers;  // Names are in lower case.
  std::string body;   // With status 0, what went wrong.
};

// An error is one that another try would not mend.
Result<Answer> transfer(const Transfer& request);

// "https://host:port" of an address, in lower case.
std::string origin_of(std::string_view url);
// For showing: without its user and password.
std::string without_login(std::string_view url);

}  // namespace wheelmill::http
