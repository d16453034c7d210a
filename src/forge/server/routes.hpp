// Which handler answers a request, and whether the request may be answered at all.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "http/http.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

// What a request must show.
enum class Guard {
  token,      // The job's token, as a bearer.
  signature,  // The query's `sig`: clients send no token to the addresses that a service hands out.
};

struct Route {
  std::string method;
  std::string path;  // With a final slash, every path below it.
  Guard guard = Guard::token;
  std::function<Result<http::Response>(const http::Request&)> answer;
};

// One job's view of the forge.
struct Site {
  std::string origin;  // "http://127.0.0.1:PORT"
  std::string token;
  std::string signature;
  std::vector<Route> routes;

  http::Response answer(const http::Request& request) const;
  std::string signed_url(std::string_view path) const;
};

bool same_secret(std::string_view shown, std::string_view secret);

http::Response json_response(const json::Value& value, int status = 200);
// An error in the form of Twirp, the protocol of GitHub's results services.
http::Response error_response(int status, std::string_view code, std::string_view message);

// A method of one of those services, which takes a JSON object.
Route twirp_route(std::string_view service, std::string_view method,
                  std::function<Result<http::Response>(const json::Value&, const http::Request&)> answer);

}  // namespace wheelmill::forge
