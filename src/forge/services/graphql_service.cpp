// Implements the part of GitHub's GraphQL schema that gh uses to find drafts and tags and to list releases.
#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "forge/server/graphql.hpp"
#include "forge/server/routes.hpp"
#include "forge/services/release_forms.hpp"

namespace wheelmill::forge {
namespace {

json::Value release_node(const ForgeCall& call, const store::Release& release, bool latest) {
  const auto form = release_form(call.server.url, release);
  return json::Object{{"id", form["node_id"]},        {"databaseId", release.id},
                      {"name", release.name},         {"tagName", release.tag},
                      {"description", release.body},  {"url", form["html_url"]},
                      {"isDraft", release.draft},     {"isPrerelease", release.prerelease},
                      {"isLatest", latest},           {"immutable", false},
                      {"createdAt", release.created}, {"publishedAt", form["published_at"]}};
}

Result<json::Array> release_nodes(const ForgeCall& call, const std::string& repository) {
  const auto releases = TRY(call.publisher().list(repository));
  const auto* latest = latest_release(releases);
  json::Array nodes;
  for (const auto& release : releases) nodes.push_back(release_node(call, release, &release == latest));
  return nodes;
}

// Returns one page of nodes. A cursor is the number of nodes before the next page.
json::Value node_page(json::Array nodes, const json::Value& arguments) {
  if (arguments["orderBy"]["direction"].string() == "ASC") std::ranges::reverse(nodes);
  const auto total = std::ssize(nodes);
  const auto start = std::clamp<int64_t>(parse_integer(arguments["after"].string()).value_or(0), 0, total);
  const auto count = parse_integer(json::to_text(arguments["first"])).value_or(total);
  const auto end = start + std::clamp<int64_t>(count, 0, total - start);
  return json::Object{
      {"totalCount", total},
      {"nodes", json::Array(nodes.begin() + start, nodes.begin() + end)},
      {"pageInfo", json::Object{{"hasNextPage", end < total}, {"endCursor", std::to_string(end)}}}};
}

Result<json::Value> ref_node(const ForgeCall& call, const std::string& repository, const std::string& name) {
  auto& remotes = call.server.publishing.remotes;
  if (!remotes.is_own(repository)) return json::Value();
  const auto commit = TRY(remotes.own()).find_commit(name);
  if (commit.empty()) return json::Value();
  return json::Object{
      {"id", "REF_" + commit}, {"name", file_name(name)}, {"target", json::Object{{"oid", commit}}}};
}

Failure no_field(const std::string& field) {
  return fail("a run is a rehearsal, and wheelmill does not serve the field \"{}\"", field);
}

Result<json::Value> query_field(const ForgeCall& call, const std::string& field,
                                const json::Value& arguments) {
  if (field == "viewer") return actions_user();
  if (field == "repository") {
    const auto& owner = arguments["owner"].string();
    const auto& branch = call.server.publishing.remotes.source().default_branch;
    return json::Object{{"__typename", "Repository"},
                        {"id", "R_1"},
                        {"name", arguments["name"]},
                        {"nameWithOwner", owner + "/" + arguments["name"].string()},
                        {"owner", json::Object{{"id", "O_1"}, {"login", owner}}},
                        {"defaultBranchRef", json::Object{{"name", branch}}}};
  }
  if (field != "__type" || arguments["name"].string() != "Release") return no_field(field);
  // gh asks for the fields of the Release type before it lists releases.
  const auto sample = release_node(call, {}, false);
  json::Array fields;
  for (const auto& [name, value] : sample.object()) fields.emplace_back(json::Object{{"name", name}});
  return json::Object{{"fields", std::move(fields)}};
}

Result<json::Value> repository_field(const ForgeCall& call, const std::string& repository,
                                     const std::string& field, const json::Value& arguments) {
  if (field == "ref") return ref_node(call, repository, arguments["qualifiedName"].string());
  if (field == "releases") return node_page(TRY(release_nodes(call, repository)), arguments);
  if (field != "release" && field != "latestRelease") return no_field(field);
  json::Value found;
  for (const auto& node : TRY(release_nodes(call, repository))) {
    const bool fits =
        field == "release" ? node["tagName"] == arguments["tagName"] : node["isLatest"].boolean();
    if (fits && (found.is(json::Kind::null) || !node["isDraft"].boolean())) found = node;
  }
  return found;
}

Result<http::Response> answer_graphql(const ForgeCall& call) {
  const auto resolve = [&](const json::Value& parent, const std::string& field,
                           const json::Value& arguments) -> Result<json::Value> {
    if (parent.is(json::Kind::null)) return query_field(call, field, arguments);
    if (const auto* member = parent.object().find(field)) return *member;
    if (parent["__typename"].string() != "Repository") return no_field(field);
    return repository_field(call, parent["nameWithOwner"].string(), field, arguments);
  };
  const auto body = TRY(call.json());
  const auto data = run_graphql(body["query"].string(), body["variables"], resolve);
  if (data) return json_response(json::Object{{"data", *data}});
  const json::Value error = json::Object{{"message", data.error().message}};
  return json_response(json::Object{{"errors", json::Array{error}}});
}

}  // namespace

std::vector<ForgeRoute> graphql_routes() { return {{"POST", "/graphql", Needs::token, answer_graphql}}; }

}  // namespace wheelmill::forge
