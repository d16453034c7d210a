#include "forge/client/release_push.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "hash/sha256.hpp"
#include "http/http.hpp"
#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

// This marker in a draft's notes tells an unfinished push from a release that is meant to be a draft.
constexpr std::string_view unfinished_mark = "<!-- wheelmill release push has not finished -->";
constexpr size_t max_notes_length = 125'000;

std::string release_path(const json::Value& release) { return "/releases/" + json::to_text(release["id"]); }

std::string asset_url(const GitHubClient& github, const json::Value& asset) {
  return github.url("/releases/assets/" + json::to_text(asset["id"]));
}

// GitHub cannot look up a draft by its tag, so this falls back to listing all releases.
Result<json::Value> find_remote_release(GitHubClient& github, const std::string& tag) {
  const auto published =
      TRY(github.repeated({.url = github.url("/releases/tags/" + http::encode_path(tag))}, 404));
  if (published.status != 404) return published.json;
  for (const auto& release : TRY(github.list("/releases"))) {
    if (release["tag_name"].string() == tag) return release;
  }
  return json::Value();
}

Result<std::string> remote_tag_commit(GitHubClient& github, const std::string& tag) {
  auto object = TRY(github.repeated({.url = github.url("/git/ref/tags/" + http::encode_path(tag))}, 404))
                    .json["object"];
  if (object["type"].string() == "tag") {
    object =
        TRY(github.repeated({.url = github.url("/git/tags/" + http::encode_path(object["sha"].string()))}))
            .json["object"];
  }
  return object["sha"].string();
}

json::Value remote_asset(const json::Array& assets, const std::string& name) {
  const auto found =
      std::ranges::find_if(assets, [&](const auto& asset) { return asset["name"].string() == name; });
  return found == assets.end() ? json::Value() : *found;
}

// The remains of an interrupted upload count as absent. Older assets have no digest, so they are downloaded
// and hashed.
Result<Presence> compare_asset(GitHubClient& github, const json::Value& remote, const store::Asset& asset) {
  if (remote["state"].string() != "uploaded") return Presence::absent;
  if (remote["size"].number() != static_cast<double>(asset.size)) return Presence::different;
  auto digest = remote["digest"].string();
  for (http::Retries retries(github.retry_policy()); !digest.starts_with("sha256:");) {
    hash::Sha256 hash;
    const auto reply =
        TRY(github.once({.url = asset_url(github, remote), .sink = [&](auto piece) { hash.add(piece); }}));
    if (!reply.problem.empty() && !reply.transient) return github_error(reply);
    if (reply.transient) TRY(retries.after(reply.problem));
    if (!reply.transient) digest = "sha256:" + hash.hex();
  }
  return digest == "sha256:" + asset.sha256 ? Presence::same : Presence::different;
}

// GitHub allows several drafts with the same tag. So before a retry, check whether the failed request created
// one.
Result<json::Value> create_draft(GitHubClient& github, const store::Release& release,
                                 const std::string& commit) {
  json::Object fields{{"tag_name", release.tag},
                      {"name", release.name},
                      {"body", release.body + std::string(unfinished_mark)},
                      {"draft", true},
                      {"prerelease", release.prerelease},
                      {"generate_release_notes", release.generate_notes}};
  if (!commit.empty()) fields.set("target_commitish", commit);
  for (http::Retries retries(github.retry_policy());;) {
    const auto reply = TRY(github.once({"POST", github.url("/releases"), {}, json::to_json(fields)}));
    if (reply.problem.empty()) return reply.json;
    if (!reply.transient) return github_error(reply);
    TRY(retries.after(reply.problem));
    auto made = TRY(find_remote_release(github, release.tag));
    if (!made.is(json::Kind::null)) return made;
  }
}

http::Transfer upload_of(const json::Value& release, const store::Asset& asset) {
  const auto& pattern = release["upload_url"].string();
  auto url = fmt::format("{}?name={}", pattern.substr(0, pattern.find('{')), to_percent_encoded(asset.name));
  if (!asset.label.empty()) url += "&label=" + to_percent_encoded(asset.label);
  const auto& type = asset.content_type;
  const bool usable = !type.empty() && std::ranges::all_of(type, [](char c) { return c >= ' ' && c <= '~'; });
  return {.method = "POST",
          .url = url,
          .headers = {"Content-Type: " + (usable ? type : "application/octet-stream")},
          .file = asset.file};
}

// `remote` is the existing asset with the same name, or null. A complete asset with different contents is
// deleted only if `may_replace` is set.
Result<> send_asset(GitHubClient& github, const json::Value& release, const store::Asset& asset,
                    json::Value remote, bool may_replace) {
  for (http::Retries retries(github.retry_policy());;) {
    if (!remote.is(json::Kind::null)) {
      const auto presence = TRY(compare_asset(github, remote, asset));
      if (presence == Presence::same) return {};
      if (presence == Presence::different && !may_replace) {
        return fail("a different {} was added to the release during the push", asset.name)
            .help("pass --clobber to replace it");
      }
      TRY(github.repeated({"DELETE", asset_url(github, remote)}, 404));
    }
    auto reply = TRY(github.once(upload_of(release, asset)));
    if (reply.problem.empty()) {
      const auto& digest = reply.json["digest"].string();
      if (reply.json["size"].number() == static_cast<double>(asset.size) &&
          (digest.empty() || digest == "sha256:" + asset.sha256)) {
        return {};
      }
      TRY(github.repeated({"DELETE", asset_url(github, reply.json)}, 404));
      reply = {.transient = true, .problem = asset.name + " arrived damaged"};
    }
    if (!reply.transient && !reply.problem.contains("already_exists")) return github_error(reply);
    TRY(retries.after(reply.problem));
    remote = remote_asset(TRY(github.list(release_path(release) + "/assets")), asset.name);
  }
}

// A published release may be immutable, so look once more that nobody has removed or replaced a file
// meanwhile.
Result<> check_draft_is_filled(GitHubClient& github, const store::Release& release,
                               const json::Value& remote) {
  const auto assets = TRY(github.list(release_path(remote) + "/assets"));
  for (const auto& asset : release.assets) {
    const auto found = remote_asset(assets, asset.name);
    const auto& digest = found["digest"].string();
    if (found["state"].string() == "uploaded" && found["size"].number() == static_cast<double>(asset.size) &&
        (digest.empty() || digest == "sha256:" + asset.sha256)) {
      continue;
    }
    return fail("the release is still a draft, since {} was removed or changed during the push", asset.name)
        .help("run the push again");
  }
  // A push from another machine may be uploading, or may have been interrupted.
  for (const auto& asset : assets) {
    if (asset["state"].string() == "uploaded") continue;
    return fail("the release is still a draft, since the upload of {} is not finished",
                asset["name"].string())
        .help("finish the push that uploads that file, or delete the file from the draft");
  }
  return {};
}

Result<json::Value> finish_draft(GitHubClient& github, const store::Release& release,
                                 const json::Value& remote) {
  // Send the tag again, because a draft can lose its tag in an update that omits it.
  json::Object fields{{"tag_name", release.tag},
                      {"draft", release.draft},
                      {"body", trim(replace_all(remote["body"].string(), unfinished_mark, ""))}};
  if (!release.make_latest.empty() && !release.draft) fields.set("make_latest", release.make_latest);
  return TRY(github.repeated({"PATCH", github.url(release_path(remote)), {}, json::to_json(fields)})).json;
}

}  // namespace

Result<Survey> survey_release(GitHubClient& github, const store::Release& release) {
  Survey survey;
  survey.release = TRY(find_remote_release(github, release.tag));
  survey.tag_commit = TRY(remote_tag_commit(github, release.tag));
  const auto assets = survey.release.is(json::Kind::null)
                          ? json::Array{}
                          : TRY(github.list(release_path(survey.release) + "/assets"));
  for (const auto& asset : release.assets) {
    survey.assets.push_back(TRY(compare_asset(github, remote_asset(assets, asset.name), asset)));
  }
  survey.other_assets = static_cast<size_t>(std::ranges::count_if(assets, [&](const json::Value& remote) {
    return std::ranges::count(release.assets, remote["name"].string(), &store::Asset::name) == 0;
  }));
  return survey;
}

Result<Immutability> ask_immutability(GitHubClient& github) {
  const auto setting = TRY(github.once({.url = github.url("/immutable-releases")}));
  if (setting.problem.empty())
    return setting.json["enabled"].boolean() ? Immutability::enabled : Immutability::disabled;
  // The status 404 means that the setting is off, but also that the user may not see it.
  if (setting.status != 404) return Immutability::unknown;
  const bool is_admin = TRY(github.once({.url = github.url("")})).json["permissions"]["admin"].boolean();
  return is_admin ? Immutability::disabled : Immutability::unknown;
}

bool would_publish(const store::Release& release, const Survey& survey) {
  const auto& remote = survey.release;
  return !release.draft && (remote.is(json::Kind::null) ||
                            (remote["draft"].boolean() && remote["body"].string().contains(unfinished_mark)));
}

bool notes_fit(std::string_view notes) {
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; };
  return static_cast<size_t>(std::ranges::count_if(notes, starts_character)) + unfinished_mark.size() <=
         max_notes_length;
}

Result<std::string> push_release(GitHubClient& github, const store::Release& release, const Survey& survey,
                                 const std::string& commit, bool keep_draft) {
  // Look the release up again. It may have changed while the user was asked to confirm.
  auto remote = TRY(find_remote_release(github, release.tag));
  if (remote.is(json::Kind::null))
    remote = TRY(create_draft(github, release, survey.tag_commit.empty() ? commit : ""));
  const auto assets = TRY(github.list(release_path(remote) + "/assets"));
  for (size_t i = 0; i < release.assets.size(); ++i) {
    const auto& asset = release.assets[i];
    auto existing = remote_asset(assets, asset.name);
    if (survey.assets[i] == Presence::same && !existing.is(json::Kind::null)) continue;
    TRY(send_asset(github, remote, asset, std::move(existing), survey.assets[i] == Presence::different));
    github.retry_policy().say(fmt::format("Sent {} ({})", asset.name, format_size(asset.size)));
  }
  if (!keep_draft && remote["body"].string().contains(unfinished_mark)) {
    if (!release.draft) TRY(check_draft_is_filled(github, release, remote));
    remote = TRY(finish_draft(github, release, remote));
  }
  return remote["html_url"].string();
}

}  // namespace wheelmill::forge
