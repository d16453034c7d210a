// Routes and authenticates requests to the artifact and cache services. These services have their own token
// and error format, so they are separate from forge_server.hpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "http/http.hpp"
#include "json/value.hpp"

namespace wheelmill::forge {

// How a request must authenticate.
enum class Guard {
  token,      // The job's token, as a bearer token.
  signature,  // The `sig` query parameter. Clients send no token to the signed URLs that a service returns.
};

struct Route {
  std::string method;
  std::string path;  // A path with a trailing slash matches every path below it.
  Guard guard = Guard::token;
  std::function<Result<http::Response>(const http::Request&)> answer;
};

// The routes and secrets of one job.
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
// Returns an error in the format of Twirp, the protocol of GitHub's results services.
http::Response error_response(int status, std::string_view code, std::string_view message);

// Returns the route for a Twirp method whose request is a JSON object.
Route twirp_route(std::string_view service, std::string_view method,
                  std::function<Result<http::Response>(const json::Value&, const http::Request&)> answer);

}  // namespace wheelmill::forge
