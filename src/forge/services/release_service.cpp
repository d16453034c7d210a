// Implements GitHub's REST API for releases.
#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "forge/server/routes.hpp"
#include "forge/services/release_forms.hpp"

namespace wheelmill::forge {
namespace {

// GitHub's limit for release notes, in characters.
constexpr int64_t max_body_length = 125'000;

http::Response show_release(const ForgeCall& call, const std::optional<store::Release>& release,
                            int status = 200) {
  return release ? json_response(release_form(call.server.url, *release), status) : not_found();
}

std::optional<http::Response> check_release_fields(const json::Value& fields) {
  const auto wrong = [&](std::string_view name, json::Kind kind) {
    return !fields[name].is(json::Kind::null) && !fields[name].is(kind);
  };
  for (const auto* name : {"tag_name", "target_commitish", "name", "body", "make_latest"}) {
    if (wrong(name, json::Kind::string))
      return api_error(422, fmt::format("Invalid request: {} is not a string", name));
  }
  for (const auto* name : {"draft", "prerelease", "generate_release_notes"}) {
    if (wrong(name, json::Kind::boolean))
      return api_error(422, fmt::format("Invalid request: {} is not a boolean", name));
  }
  const auto& latest = fields["make_latest"].string();
  if (!latest.empty() && latest != "true" && latest != "false" && latest != "legacy") {
    return validation_failed("Release", "make_latest", "invalid");
  }
  const auto& tag = fields["tag_name"].string();
  if (!tag.empty() && !store::is_tag_name(tag)) return validation_failed("Release", "tag_name", "invalid");
  if (std::ranges::count_if(fields["body"].string(), [](char c) { return (c & 0xC0) != 0x80; }) >
      max_body_length) {
    return api_error(
        422, fmt::format("Validation Failed: body is too long (maximum is {} characters)", max_body_length));
  }
  return std::nullopt;
}

void set_release_fields(const ForgeServer& server, store::Release& release, const json::Value& fields) {
  const auto text = [&](std::string_view name, std::string& target, bool may_be_empty) {
    const auto& value = fields[name];
    if (value.is(json::Kind::string) && (may_be_empty || !value.string().empty())) target = value.string();
  };
  const auto flag = [&](std::string_view name, bool& target) {
    if (fields[name].is(json::Kind::boolean)) target = fields[name].boolean();
  };
  text("tag_name", release.tag, false);
  text("target_commitish", release.target, false);
  text("make_latest", release.make_latest, false);
  text("name", release.name, true);
  text("body", release.body, true);
  // Links to assets must point to GitHub after the release is pushed.
  release.body = replace_all(release.body, server.url, "https://github.com");
  flag("draft", release.draft);
  flag("prerelease", release.prerelease);
  flag("generate_release_notes", release.generate_notes);
}

// As on GitHub, publishing a release creates its tag.
Result<> make_release_tag(const ForgeCall& call, const store::Release& release) {
  auto& remotes = call.server.publishing.remotes;
  return release.draft || !remotes.is_own(call.repository) ? Result<>()
                                                           : remotes.add_tag(release.tag, release.target);
}

Result<http::Response> list_releases(const ForgeCall& call) {
  const auto releases = TRY(call.publisher().list(call.repository));
  return paged(call, releases.size(), [&](size_t i) -> Result<json::Value> {
    const auto whole = TRY(call.publisher().find(call.repository, releases[i].id));
    return release_form(call.server.url, whole.value_or(releases[i]));
  });
}

Result<http::Response> create_release(const ForgeCall& call) {
  const auto fields = TRY(call.json());
  if (auto refusal = check_release_fields(fields)) return *std::move(refusal);
  store::Release release{.repository = call.repository,
                         .target = call.server.publishing.remotes.source().default_branch,
                         .creating_cell = call.server.publishing.cell};
  set_release_fields(call.server, release, fields);
  if (release.tag.empty() && !release.draft) return validation_failed("Release", "tag_name", "missing_field");
  if (release.tag.empty()) release.tag = "untagged-" + random_name();
  const auto created = TRY(call.publisher().create(std::move(release)));
  if (!created) return validation_failed("Release", "tag_name", "already_exists");
  if (!created->earlier_run.empty()) {
    call.server.publishing.on_note(fmt::format(
        "the release {} of run {} is kept{}, and is superseded only by a run that succeeds",
        created->release.tag, created->earlier_run,
        created->other_assets == 0
            ? ""
            : fmt::format(" with {} built from another source", count_of(created->other_assets, "asset"))));
  }
  TRY(make_release_tag(call, created->release));
  return show_release(call, created->release, 201);
}

Result<http::Response> get_release(const ForgeCall& call) {
  return show_release(call, TRY(call.publisher().find(call.repository, call.id)));
}

Result<http::Response> get_release_by_tag(const ForgeCall& call) {
  const auto release = TRY(call.publisher().find_tag(call.repository, call.rest));
  return release && release->draft ? not_found() : show_release(call, release);
}

Result<http::Response> get_latest_release(const ForgeCall& call) {
  const auto releases = TRY(call.publisher().list(call.repository));
  const auto* latest = latest_release(releases);
  if (latest == nullptr) return not_found();
  return show_release(call, TRY(call.publisher().find(call.repository, latest->id)));
}

Result<http::Response> update_release(const ForgeCall& call) {
  const auto fields = TRY(call.json());
  if (auto refusal = check_release_fields(fields)) return *std::move(refusal);
  const auto before = TRY(call.publisher().find(call.repository, call.id));
  if (!before) return not_found();
  const auto release = TRY(call.publisher().update(
      before->id, [&](store::Release& stored) { set_release_fields(call.server, stored, fields); }));
  if (!release) return validation_failed("Release", "tag_name", "already_exists");
  TRY(make_release_tag(call, *release));
  return show_release(call, release);
}

Result<http::Response> delete_release(const ForgeCall& call) {
  const auto release = TRY(call.publisher().find(call.repository, call.id));
  if (!release) return not_found();
  TRY(call.publisher().remove(release->id));
  for (const auto& asset : release->assets) {
    call.server.publishing.on_published({.release = release->tag, .name = asset.name});
  }
  return http::Response{.status = 204};
}

// GitHub's notes list pull requests, which are unknown locally. Only their last line is generated here.
Result<http::Response> generate_notes(const ForgeCall& call) {
  const auto fields = TRY(call.json());
  const auto& tag = fields["tag_name"].string();
  const auto& previous = fields["previous_tag_name"].string();
  if (tag.empty()) return validation_failed("Release", "tag_name", "missing_field");
  const auto page = previous.empty() ? "commits/" + tag : fmt::format("compare/{}...{}", previous, tag);
  const auto body = fmt::format("**Full Changelog**: https://github.com/{}/{}", call.repository, page);
  return json_response(json::Object{{"name", tag}, {"body", body}});
}

}  // namespace

std::vector<ForgeRoute> release_routes() {
  return {
      {"GET", "/repos/@/releases", Needs::token, list_releases},
      {"POST", "/repos/@/releases", Needs::write, create_release},
      {"POST", "/repos/@/releases/generate-notes", Needs::write, generate_notes},
      {"GET", "/repos/@/releases/latest", Needs::token, get_latest_release},
      {"GET", "/repos/@/releases/tags/*", Needs::token, get_release_by_tag},
      {"GET", "/@/releases/tag/*", Needs::nothing, get_release_by_tag},
      {"GET", "/repos/@/releases/#", Needs::token, get_release},
      {"PATCH", "/repos/@/releases/#", Needs::write, update_release},
      {"DELETE", "/repos/@/releases/#", Needs::write, delete_release},
  };
}

}  // namespace wheelmill::forge
