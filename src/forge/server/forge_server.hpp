// A local replacement for GitHub's API, its git remotes and PyPI's upload API. It lets a job run its real
// publishing steps while nothing leaves the machine. Each file in forge/services adds a group of routes.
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

// A placeholder for the forge's URL outside of jobs, because each job has its own URL. The host cannot exist.
inline constexpr std::string_view placeholder_forge_url = "http://forge.invalid";

// Where a job publishes, with which permissions, and who is notified. The callbacks run on forge threads.
struct Publishing {
  store::Publisher& publisher;
  Remotes& remotes;
  std::string token;      // GITHUB_TOKEN.
  bool may_write = true;  // Whether the job's `permissions` give that token `contents: write`.
  Strings other_tokens;   // The run's other secrets. Any of them is accepted as a personal access token.
  std::function<void(store::Published)> on_published;
  std::function<void(const std::string&)> on_note;
  int64_t cell = 0;  // The job's number within its run.
};

struct ForgeServer {
  std::string url;  // Has no trailing slash.
  Publishing publishing;

  // The request's path is relative to `url`. A request with `from_gh` needs no token, because gh sends none
  // to the URLs that it finds in responses.
  http::Response answer(const http::Request& request, bool from_gh = false) const;
};

// A request that has been matched to a route.
struct ForgeCall {
  const ForgeServer& server;
  const http::Request& request;
  std::string repository;  // "owner/name".
  int64_t id = 0;
  std::string rest;

  store::Publisher& publisher() const { return server.publishing.publisher; }
  // Parses the body, which must be a JSON object.
  Result<json::Value> json() const;
};

enum class Needs { nothing, token, write };

struct ForgeRoute {
  std::string_view method;
  // `@` matches the repository, `#` matches the id, and a final `*` matches the rest of the path.
  std::string_view pattern;
  Needs needs = Needs::nothing;
  Result<http::Response> (*answer)(const ForgeCall&) = nullptr;
};

// Each of these functions is defined in its own file in forge/services.
std::vector<ForgeRoute> asset_routes();
std::vector<ForgeRoute> git_routes();
std::vector<ForgeRoute> graphql_routes();
std::vector<ForgeRoute> package_routes();
std::vector<ForgeRoute> release_routes();
std::vector<ForgeRoute> repository_routes();

// Error responses in GitHub's format.
http::Response api_error(int status, std::string_view message);
http::Response not_found();
http::Response validation_failed(std::string_view resource, std::string_view field, std::string_view code);
// Returns the requested page of a list of `count` items, with its Link header.
Result<http::Response> paged(const ForgeCall& call, size_t count,
                             const std::function<Result<json::Value>(size_t)>& item);

}  // namespace wheelmill::forge
