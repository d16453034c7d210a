// The part of GitHub's GraphQL schema through which gh finds drafts and tags, and lists releases.
#include <algorithm>

#include "forge/graphql.hpp"
#include "forge/hub.hpp"
#include "forge/release_forms.hpp"
#include "forge/routes.hpp"

namespace wheelmill::forge {
namespace {

expr::Value release_node(const HubCall& call, const store::Release& release, bool latest) {
  const auto form = release_form(call.hub.url, release);
  return expr::Object{{"id", form["node_id"]},        {"databaseId", release.id},
                      {"name", release.name},         {"tagName", release.tag},
                      {"description", release.body},  {"url", form["html_url"]},
                      {"isDraft", release.draft},     {"isPrerelease", release.prerelease},
                      {"isLatest", latest},           {"immutable", false},
                      {"createdAt", release.created}, {"publishedAt", form["published_at"]}};
}

Result<expr::Array> release_nodes(const HubCall& call, const std::string& repository) {
  const auto releases = TRY(call.publisher().list(repository));
  const auto* latest = latest_release(releases);
  expr::Array nodes;
  for (const auto& release : releases) nodes.push_back(release_node(call, release, &release == latest));
  return nodes;
}

// A cursor is the count of the nodes up to it.
expr::Value node_page(expr::Array nodes, const expr::Value& arguments) {
  if (arguments["orderBy"]["direction"].string() == "ASC") std::ranges::reverse(nodes);
  const auto total = std::ssize(nodes);
  const auto start = std::clamp<int64_t>(parse_integer(arguments["after"].string()).value_or(0), 0, total);
  const auto count = parse_integer(expr::to_text(arguments["first"])).value_or(total);
  const auto end = start + std::clamp<int64_t>(count, 0, total - start);
  return expr::Object{
      {"totalCount", total},
      {"nodes", expr::Array(nodes.begin() + start, nodes.begin() + end)},
      {"pageInfo", expr::Object{{"hasNextPage", end < total}, {"endCursor", std::to_string(end)}}}};
}

Result<expr::Value> ref_node(const HubCall& call, const std::string& repository, const std::string& name) {
  auto& remotes = call.hub.publishing.remotes;
  if (!remotes.is_own(repository)) return expr::Value();
  const auto commit = TRY(remotes.own()).find_commit(name);
  if (commit.empty()) return expr::Value();
  return expr::Object{
      {"id", "REF_" + commit}, {"name", file_name(name)}, {"target", expr::Object{{"oid", commit}}}};
}

Failure no_field(const std::string& field) {
  return fail("a run is a rehearsal, and wheelmill does not serve the field \"{}\"", field);
}

Result<expr::Value> query_field(const HubCall& call, const std::string& field, const expr::Value& arguments) {
  if (field == "viewer") return actions_user();
  if (field == "repository") {
    const auto& owner = arguments["owner"].string();
    const auto& branch = call.hub.publishing.remotes.source().default_branch;
    return expr::Object{{"__typename", "Repository"},
                        {"id", "R_1"},
                        {"name", arguments["name"]},
                        {"nameWithOwner", owner + "/" + arguments["name"].string()},
                        {"owner", expr::Object{{"id", "O_1"}, {"login", owner}}},
                        {"defaultBranchRef", expr::Object{{"name", branch}}}};
  }
  if (field != "__type" || arguments["name"].string() != "Release") return no_field(field);
  // gh asks which fields a release has before it lists any.
  const auto sample = release_node(call, {}, false);
  expr::Array fields;
  for (const auto& [name, value] : sample.object()) fields.emplace_back(expr::Object{{"name", name}});
  return expr::Object{{"fields", std::move(fields)}};
}

Result<expr::Value> repository_field(const HubCall& call, const std::string& repository,
                                     const std::string& field, const expr::Value& arguments) {
  if (field == "ref") return ref_node(call, repository, arguments["qualifiedName"].string());
  if (field == "releases") return node_page(TRY(release_nodes(call, repository)), arguments);
  if (field != "release" && field != "latestRelease") return no_field(field);
  expr::Value found;
  for (const auto& node : TRY(release_nodes(call, repository))) {
    const bool fits =
        field == "release" ? node["tagName"] == arguments["tagName"] : node["isLatest"].boolean();
    if (fits && (found.is(expr::Kind::null) || !node["isDraft"].boolean())) found = node;
  }
  return found;
}

Result<Response> answer_graphql(const HubCall& call) {
  const auto resolve = [&](const expr::Value& parent, const std::string& field,
                           const expr::Value& arguments) -> Result<expr::Value> {
    if (parent.is(expr::Kind::null)) return query_field(call, field, arguments);
    if (const auto* member = parent.object().find(field)) return *member;
    if (parent["__typename"].string() != "Repository") return no_field(field);
    return repository_field(call, parent["nameWithOwner"].string(), field, arguments);
  };
  const auto body = TRY(call.json());
  const auto data = run_graphql(body["query"].string(), body["variables"], resolve);
  if (data) return json_response(expr::Object{{"data", *data}});
  const expr::Value error = expr::Object{{"message", data.error().message}};
  return json_response(expr::Object{{"errors", expr::Array{error}}});
}

}  // namespace

std::vector<HubRoute> graphql_routes() { return {{"POST", "/graphql", Needs::token, answer_graphql}}; }

}  // namespace wheelmill::forge
