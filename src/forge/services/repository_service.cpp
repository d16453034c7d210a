// Implements the other parts of GitHub's REST API that release tools call: the repository, its refs and the
// user.
#include "forge/server/forge_server.hpp"
#include "forge/server/routes.hpp"
#include "forge/services/release_forms.hpp"

namespace wheelmill::forge {
namespace {

// Only the refs of the run's own repository are known. Other repositories appear to have none.
Result<StringMap> refs_under(const ForgeCall& call, const std::string& prefix) {
  auto& remotes = call.server.publishing.remotes;
  return remotes.is_own(call.repository) ? list_refs(TRY(remotes.own()), prefix) : StringMap{};
}

Result<http::Response> show_ref(const ForgeCall& call, const std::string& ref, int status = 200) {
  if (!store::is_tag_name(ref) || !TRY(refs_under(call, ref)).contains(ref)) return not_found();
  const auto commit = TRY(call.server.publishing.remotes.own()).find_commit(ref);
  const auto url =
      fmt::format("{}/repos/{}/git/{}", call.server.url, call.repository, http::encode_path(ref));
  return json_response(
      json::Object{{"ref", ref}, {"url", url}, {"object", json::Object{{"sha", commit}, {"type", "commit"}}}},
      status);
}

Result<http::Response> get_ref(const ForgeCall& call) { return show_ref(call, "refs/" + call.rest); }

Result<http::Response> create_ref(const ForgeCall& call) {
  const auto fields = TRY(call.json());
  const auto& ref = fields["ref"].string();
  auto& remotes = call.server.publishing.remotes;
  if (!remotes.is_own(call.repository)) return not_found();
  if (!ref.starts_with("refs/") || !store::is_tag_name(ref)) return fail("{} is not a valid ref name", ref);
  if (TRY(refs_under(call, ref)).contains(ref)) return fail("Reference already exists");
  const auto git = TRY(remotes.own());
  const auto commit = git.find_commit(fields["sha"].string());
  if (commit.empty()) return fail("Object does not exist");
  TRY(git({"update-ref", ref, commit}));
  remotes.count_change();
  return show_ref(call, ref, 201);
}

Result<http::Response> delete_ref(const ForgeCall& call) {
  const auto ref = "refs/" + call.rest;
  auto& remotes = call.server.publishing.remotes;
  if (!store::is_tag_name(ref) || !TRY(refs_under(call, ref)).contains(ref))
    return fail("Reference does not exist");
  TRY(TRY(remotes.own())({"update-ref", "-d", ref}));
  remotes.count_change();
  return http::Response{.status = 204};
}

Result<http::Response> list_tags(const ForgeCall& call) {
  constexpr std::string_view prefix = "refs/tags/";
  Strings refs;
  for (const auto& [ref, object] : TRY(refs_under(call, std::string(prefix)))) refs.push_back(ref);
  return paged(call, refs.size(), [&](size_t i) -> Result<json::Value> {
    const auto& ref = refs[refs.size() - 1 - i];
    const auto commit = TRY(call.server.publishing.remotes.own()).find_commit(ref);
    return json::Object{{"name", ref.substr(prefix.size())}, {"commit", json::Object{{"sha", commit}}}};
  });
}

Result<http::Response> get_repository(const ForgeCall& call) {
  const auto& remotes = call.server.publishing.remotes;
  if (!remotes.is_own(call.repository)) return not_found();
  const auto parts = split(call.repository, '/');
  return json_response(json::Object{{"id", 1},
                                    {"name", parts.back()},
                                    {"full_name", call.repository},
                                    {"owner", json::Object{{"login", parts.front()}}},
                                    {"private", false},
                                    {"html_url", "https://github.com/" + call.repository},
                                    {"default_branch", remotes.source().default_branch}});
}

Result<http::Response> get_user(const ForgeCall& /*call*/) { return json_response(actions_user()); }

// `gh auth` requests the API root to test a token.
Result<http::Response> get_api_root(const ForgeCall& call) {
  return json_response(json::Object{{"current_user_url", call.server.url + "/user"}});
}

}  // namespace

std::vector<ForgeRoute> repository_routes() {
  return {
      {"GET", "", Needs::token, get_api_root},
      {"GET", "/user", Needs::token, get_user},
      {"GET", "/repos/@", Needs::token, get_repository},
      {"GET", "/repos/@/tags", Needs::token, list_tags},
      {"GET", "/repos/@/git/ref/*", Needs::token, get_ref},
      {"GET", "/repos/@/git/refs/*", Needs::token, get_ref},
      {"POST", "/repos/@/git/refs", Needs::write, create_ref},
      {"DELETE", "/repos/@/git/refs/*", Needs::write, delete_ref},
  };
}

}  // namespace wheelmill::forge
