// The HTTP client: it sends one request to a real service, such as GitHub.
//
// It uses the system's libcurl, or WinHTTP, so that the system's certificates and proxy settings apply.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::http {

struct TransferLimits {
  long connect_seconds = 30;
  // The transfer times out when it has been slower than this for that long.
  long slow_bytes_per_second = 1;
  long slow_seconds = 300;
  bool follows_redirects = true;
};

struct Transfer {
  std::string method = "GET";
  std::string url;
  Strings headers;  // Each is "Name: value". Authorization is not sent after a redirect to another host.
  std::string body;
  std::string file;  // If set, this file is streamed instead of `body`.
  // If set, receives the body of a successful response, which is then not stored in the Answer.
  std::function<void(std::string_view)> sink;
  TransferLimits limits;
  std::string certificates;  // A file of trusted certificates, instead of the system's.
  std::stop_token stop;      // Ends the transfer within a second.
};

struct Answer {
  int status = 0;     // 0 when the connection failed or broke.
  StringMap headers;  // Names are in lower case.
  std::string body;   // If the status is 0, this says what went wrong.
  bool timed_out = false;
};

// Returns an error only if a retry would not help. A temporary failure gives an Answer with status 0.
Result<Answer> transfer(const Transfer& request);

// Adds a line of a response's head to the answer. A status line starts a new answer.
void take_header_line(std::string_view line, Answer& answer);

// Returns the "https://host:port" part of a URL, in lower case.
std::string origin_of(std::string_view url);
// Removes the user name and password from a URL, so that it can be shown.
std::string without_login(std::string_view url);

}  // namespace wheelmill::http
