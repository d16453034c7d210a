#include "forge/server/forge_server.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "forge/server/routes.hpp"
#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

constexpr size_t largest_json = size_t{1} << 20;
constexpr int64_t default_page_size = 30;
constexpr int64_t max_page_size = 100;

const std::vector<ForgeRoute>& all_routes() {
  static const auto all = [] {
    std::vector<ForgeRoute> routes;
    for (const auto& more : {git_routes(), package_routes(), graphql_routes(), release_routes(),
                             asset_routes(), repository_routes()}) {
      routes.insert(routes.end(), more.begin(), more.end());
    }
    return routes;
  }();
  return all;
}

bool is_repository_part(std::string_view part) {
  return !part.empty() && part != "." && part != ".." &&
         to_lower(part).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
}

bool match_route(std::string_view pattern, ForgeCall& call) {
  std::string_view path = call.request.path;
  if (path.ends_with('/')) path.remove_suffix(1);
  const auto parts = split(path, '/');
  size_t at = 0;
  for (const auto wanted : split(pattern, '/')) {
    if (at == parts.size()) return false;
    const auto part = parts[at++];
    if (wanted == "*") {
      call.rest = path.substr(part.data() - path.data());
      return true;
    }
    if (wanted == "@") {
      if (at == parts.size() || !is_repository_part(part) || !is_repository_part(parts[at])) return false;
      call.repository = fmt::format("{}/{}", part, parts[at++]);
    } else if (wanted == "#") {
      call.id = parse_integer(part).value_or(0);
      if (call.id <= 0) return false;
    } else if (wanted != part) {
      return false;
    }
  }
  return at == parts.size();
}

// Whether an Authorization header contains `token`, either directly or in Basic authentication.
bool contains_token(std::string_view header, std::string_view token) {
  const auto words = split_words(header);
  if (words.size() != 2 || token.empty()) return false;
  if (!equal_ignoring_case(words[0], "basic")) return same_secret(words[1], token);
  const auto pair = from_base64(words[1]);
  return std::ranges::any_of(split(pair, ':'), [&](auto part) { return same_secret(part, token); });
}

std::optional<http::Response> refusal_of(const Publishing& rights, const ForgeRoute& route,
                                         const http::Request& request, bool from_gh) {
  const auto header = value_or(request.headers, "authorization");
  if (route.needs == Needs::nothing || (from_gh && header.empty())) return std::nullopt;
  if (header.empty()) {
    return route.needs == Needs::write ? std::optional(api_error(401, "Requires authentication"))
                                       : std::nullopt;
  }
  const auto shown = [&](const std::string& token) { return contains_token(header, token); };
  if (!shown(rights.token)) {
    if (std::ranges::any_of(rights.other_tokens, shown)) return std::nullopt;
    return api_error(401, "Bad credentials: the token is neither GITHUB_TOKEN nor a secret given to the run");
  }
  if (route.needs != Needs::write || rights.may_write) return std::nullopt;
  return api_error(403,
                   "Resource not accessible by integration: the job's `permissions` lack `contents: write`");
}

}  // namespace

http::Response ForgeServer::answer(const http::Request& request, bool from_gh) const {
  const auto method = request.method == "HEAD" ? "GET" : request.method;
  for (const auto& route : all_routes()) {
    ForgeCall call{*this, request};
    if (route.method != method || !match_route(route.pattern, call)) continue;
    if (auto refusal = refusal_of(publishing, route, request, from_gh)) return *std::move(refusal);
    auto response = route.answer(call);
    // Never return a 5xx status, because clients would retry.
    return response ? *std::move(response) : api_error(422, response.error().message);
  }
  return api_error(404, fmt::format("Not Found: a run is a rehearsal, and wheelmill does not serve {} {}",
                                    request.method, request.path));
}

Result<json::Value> ForgeCall::json() const {
  auto body = json::from_json(TRY(http::read_body(request, largest_json)));
  if (!body || !body->is(json::Kind::object))
    return fail("Problems parsing JSON: the body must be an object");
  return body;
}

http::Response api_error(int status, std::string_view message) {
  return json_response(json::Object{{"message", message}, {"status", std::to_string(status)}}, status);
}

http::Response not_found() { return api_error(404, "Not Found"); }

http::Response validation_failed(std::string_view resource, std::string_view field, std::string_view code) {
  const json::Value error = json::Object{{"resource", resource}, {"code", code}, {"field", field}};
  return json_response(
      json::Object{{"message", "Validation Failed"}, {"errors", json::Array{error}}, {"status", "422"}}, 422);
}

Result<http::Response> paged(const ForgeCall& call, size_t count,
                             const std::function<Result<json::Value>(size_t)>& item) {
  const auto asked = [&](std::string_view name, int64_t fallback) {
    const auto number = parse_integer(value_or(call.request.query, name)).value_or(0);
    return static_cast<size_t>(number > 0 ? number : fallback);
  };
  const size_t size = std::min<size_t>(asked("per_page", default_page_size), max_page_size);
  const size_t last = std::max<size_t>((count + size - 1) / size, 1);
  const size_t page = std::min(asked("page", 1), last + 1);
  json::Array items;
  for (size_t i = (page - 1) * size; i < std::min(page * size, count); ++i) items.push_back(TRY(item(i)));

  Strings links;
  const auto link = [&](size_t number, std::string_view relation) {
    links.push_back(fmt::format(R"(<{}{}?per_page={}&page={}>; rel="{}")", call.server.url,
                                http::encode_path(call.request.path), size, number, relation));
  };
  if (page > 1) link(page - 1, "prev");
  if (page < last) link(page + 1, "next");
  if (page < last) link(last, "last");
  if (page > 1) link(1, "first");
  auto response = json_response(std::move(items));
  if (!links.empty()) response.headers["Link"] = join(links, ", ");
  return response;
}

}  // namespace wheelmill::forge
