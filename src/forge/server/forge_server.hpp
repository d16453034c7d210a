// One job's stand-in for GitHub's API, its git remotes and PyPI's upload API.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "forge/server/remotes.hpp"
#include "http/http.hpp"
#include "json/value.hpp"
#include "store/releases/publisher.hpp"
#include "store/runs/events.hpp"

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

struct ForgeServer {
  std::string url;  // Without a final slash.
  Publishing publishing;

  // The request's path is relative to `url`. gh sends no token to the addresses that it is handed, so a
  // request `from_gh` needs none.
  http::Response answer(const http::Request& request, bool from_gh = false) const;
};

// A request that has found its route.
struct ForgeCall {
  const ForgeServer& hub;
  const http::Request& request;
  std::string repository;  // "owner/name".
  int64_t id = 0;
  std::string rest;

  store::Publisher& publisher() const { return hub.publishing.publisher; }
  // The body, which must be a JSON object.
  Result<json::Value> json() const;
};

enum class Needs { nothing, token, write };

struct ForgeRoute {
  std::string_view method;
  // `@` stands for the repository, `#` for the id, and a final `*` for the rest.
  std::string_view pattern;
  Needs needs = Needs::nothing;
  Result<http::Response> (*answer)(const ForgeCall&) = nullptr;
};

// One file each.
std::vector<ForgeRoute> asset_routes();
std::vector<ForgeRoute> git_routes();
std::vector<ForgeRoute> graphql_routes();
std::vector<ForgeRoute> package_routes();
std::vector<ForgeRoute> release_routes();
std::vector<ForgeRoute> repository_routes();

// Replies in GitHub's forms.
http::Response api_error(int status, std::string_view message);
http::Response not_found();
http::Response validation_failed(std::string_view resource, std::string_view field, std::string_view code);
// The page that the query asks for of `count` items, with its Link header.
Result<http::Response> paged(const ForgeCall& call, size_t count,
                             const std::function<Result<json::Value>(size_t)>& item);

}  // namespace wheelmill::forge
