// svenstaro/upload-release-action.
#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"

namespace wheelmill::actions {
namespace {

std::string unescaped_body(std::string body) {
  for (const auto& [escape, text] :
       {std::pair{"%0A", "\n"}, {"%0a", "\n"}, {"%0D", "\r"}, {"%0d", "\r"}, {"%25", "%"}}) {
    body = replace_all(body, escape, text);
  }
  return body;
}

Result<json::Value> release_to_upload_to(const Step& step, const ReleaseCalls& calls,
                                         const std::string& tag) {
  const auto id = step.input("release_id").empty() ? 0 : parse_integer(step.input("release_id")).value_or(-1);
  if (id < 0)
    return fail(R"(invalid input "release_id": got "{}", expected a number)", step.input("release_id"));
  const auto path = id > 0 ? std::to_string(id) : "tags/" + tag;
  const auto name = step.input("release_name");
  const auto body = unescaped_body(step.input("body"));

  auto release = TRY(calls.find(path));
  if (release.is(json::Kind::null)) {
    auto created = TRY(
        calls.create(json::Object{{"tag_name", tag},
                                  {"draft", step.input("draft") == "true"},
                                  {"prerelease", step.input("prerelease") == "true"},
                                  {"make_latest", step.input("make_latest") == "false" ? "false" : "true"},
                                  {"name", name},
                                  {"body", body},
                                  {"target_commitish", step.input("target_commit")}}));
    if (!created.is(json::Kind::null)) return created;
    release = TRY(calls.find(path));  // Another cell created the release first.
    if (release.is(json::Kind::null)) return fail("there is no local release {}", path);
  }
  json::Object changes;
  if (step.input("promote") == "true") changes.set("prerelease", false);
  if (step.input("overwrite") == "true" && !name.empty()) changes.set("name", name);
  if (step.input("overwrite") == "true" && !body.empty()) changes.set("body", body);
  return changes.empty() ? release : calls.update(release, changes);
}

Result<bool> is_empty_file(Step& step, const std::string& file) {
  if (!TRY(step.job().find_paths({escape_glob(file)})).empty())
    return !step.job().open(agent::ReadFile{file}).receive();
  return false;
}

Result<> upload_one(Step& step, const ReleaseCalls& calls, const json::Value& release,
                    const std::string& file, const std::string& name) {
  if (TRY(is_empty_file(step, file))) {
    step.warn(fmt::format("{} is left out, since it is empty or a directory", file));
    return {};
  }
  const auto current = TRY(calls.find(json::to_text(release["id"])));
  const auto existing = ReleaseCalls::asset_named(current, name);
  if (!existing.is(json::Kind::null) && step.input("check_duplicates") != "false") {
    if (step.input("overwrite") != "true") {
      return fail("an asset called {} already exists", name).help("`overwrite: true` replaces it");
    }
    TRY(calls.remove_asset(existing));
  }
  const auto asset = TRY(calls.upload(release["upload_url"].string(), file, name, "binary/octet-stream"));
  step.set_output("browser_download_url", asset["browser_download_url"].string());
  return {};
}

Result<> run_upload_release_action(Step& step) {
  const auto file = TRY(step.required("file"));
  const auto ref = step.input("tag").empty() ? step.variable("GITHUB_REF") : step.input("tag");
  const auto tag = replace_all(replace_all(ref, "refs/tags/", ""), "refs/heads/", "");
  const ReleaseCalls calls(step, step.input("repo_name"), step.input("repo_token"));
  const auto release = TRY(release_to_upload_to(step, calls, tag));
  step.set_output("release_id", json::to_text(release["id"]));

  if (step.input("file_glob") == "true") {
    const auto files = TRY(match_files(step, file, step.place().workspace, false));
    if (files.empty()) return fail("no file matches {}", file);
    for (const auto& each : files) TRY(upload_one(step, calls, release, each, file_name(each)));
  } else {
    const auto name = replace_all(step.input("asset_name"), "$tag", tag);
    TRY(upload_one(step, calls, release, step.resolve(file),
                   name.empty() ? file_name(step.resolve(file)) : name));
  }
  const bool draft = step.input("draft") == "true";
  if (release["draft"].boolean() != draft) TRY(calls.update(release, json::Object{{"draft", draft}}));
  return {};
}

}  // namespace

Implementation upload_release_action() { return {.run = run_upload_release_action}; }

}  // namespace wheelmill::actions
