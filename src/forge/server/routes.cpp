#include "forge/server/routes.hpp"

#include <algorithm>

#include "hash/sha256.hpp"
#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

constexpr size_t largest_call = size_t{64} << 10;

bool leads_to(const http::Request& request, const Route& route) {
  const auto method = request.method == "HEAD" ? "GET" : request.method;
  return method == route.method &&
         (route.path.ends_with('/') ? request.path.starts_with(route.path) : request.path == route.path);
}

}  // namespace

// Compares hashes, so that the timing reveals nothing about the secret.
bool same_secret(std::string_view shown, std::string_view secret) {
  return hash::Sha256().add(shown).bytes() == hash::Sha256().add(secret).bytes();
}

http::Response Site::answer(const http::Request& request) const {
  const auto route = std::ranges::find_if(routes, [&](const Route& each) { return leads_to(request, each); });
  const bool allowed = route != routes.end() && route->guard == Guard::signature
                           ? same_secret(value_or(request.query, "sig"), signature)
                           : same_secret(value_or(request.headers, "authorization"), "Bearer " + token);
  if (!allowed) return error_response(401, "unauthenticated", "the request does not have this job's token");
  if (route == routes.end()) {
    return error_response(404, "bad_route",
                          fmt::format("wheelmill does not serve {} {}", request.method, request.path));
  }
  auto response = route->answer(request);
  // Never return a 5xx status. Clients would retry for a minute, and no failure here is transient.
  return response ? *std::move(response) : error_response(400, "invalid_argument", response.error().message);
}

std::string Site::signed_url(std::string_view path) const {
  return fmt::format("{}{}?sig={}", origin, http::encode_path(path), signature);
}

http::Response json_response(const json::Value& value, int status) {
  return http::text_response(status, "application/json", json::to_json(value));
}

http::Response error_response(int status, std::string_view code, std::string_view message) {
  return json_response(json::Object{{"code", code}, {"msg", message}}, status);
}

Route twirp_route(std::string_view service, std::string_view method,
                  std::function<Result<http::Response>(const json::Value&, const http::Request&)> answer) {
  return {"POST", fmt::format("/twirp/github.actions.results.api.v1.{}/{}", service, method), Guard::token,
          [answer = std::move(answer)](const http::Request& request) -> Result<http::Response> {
            const auto call = json::from_json(TRY(http::read_body(request, largest_call)));
            if (!call || !call->is(json::Kind::object)) {
              return error_response(400, "malformed", "the request must be a JSON object");
            }
            return answer(*call, request);
          }};
}

}  // namespace wheelmill::forge
