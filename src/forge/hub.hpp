// One job's stand-in for GitHub's API, its git remotes and PyPI's upload API.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "expr/value.hpp"
#include "forge/http.hpp"
#include "forge/remotes.hpp"
#include "store/events.hpp"
#include "store/publisher.hpp"

namespace wheelmill::forge {

// Stands for the hub's address outside jobs, each of which has its own. No such host can exist.
inline constexpr std::string_view any_hub = "http://forge.invalid";

// What the job may publish, and who is told. The functions are called on threads of the forge.
struct Publishing {
  store::Publisher& publisher;
  Remotes& remotes;
  std::string token;      // GITHUB_TOKEN.
  bool may_write = true;  // What the job's `permissions` say of that token and `contents`.
  Strings other_tokens;   // The run's other secrets, any of which may be a personal token.
  std::function<void(store::Published)> on_published;
  std::function<void(const std::string&)> on_note;
};

struct Hub {
  std::string url;  // Without a final slash.
  Publishing publishing;

  // The request's path is relative to `url`. gh sends no token to the addresses that it is handed, so a
  // request `from_gh` needs none.
  Response answer(const Request& request, bool from_gh = false) const;
};

// A request that has found its route.
struct HubCall {
  const Hub& hub;
  const Request& request;
  std::string repository;  // "owner/name".
  int64_t id = 0;
  std::string rest;

  store::Publisher& publisher() const { return hub.publishing.publisher; }
  // The body, which must be a JSON object.
  Result<expr::Value> json() const;
};

enum class Needs { nothing, token, write };

struct HubRoute {
  std::string_view method;
  // `@` stands for the repository, `#` for the id, and a final `*` for the rest.
  std::string_view pattern;
  Needs needs = Needs::nothing;
  Result<Response> (*answer)(const HubCall&) = nullptr;
};

// One file each.
std::vector<HubRoute> asset_routes();
std::vector<HubRoute> git_routes();
std::vector<HubRoute> graphql_routes();
std::vector<HubRoute> package_routes();
std::vector<HubRoute> release_routes();
std::vector<HubRoute> repository_routes();

// Replies in GitHub's forms.
Response api_error(int status, std::string_view message);
Response not_found();
Response validation_failed(std::string_view resource, std::string_view field, std::string_view code);
// The page that the query asks for of `count` items, with its Link header.
Result<Response> paged(const HubCall& call, size_t count,
                       const std::function<Result<expr::Value>(size_t)>& item);

}  // namespace wheelmill::forge
