// softprops/action-gh-release.
#include <algorithm>
#include <mutex>

#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"
#include "base/files.hpp"
#include "json/json.hpp"

namespace wheelmill::actions {
namespace {

// Splits the `files` input at line breaks, and at commas outside braces.
Strings release_patterns(std::string text) {
  int depth = 0;
  for (char& c : text) {
    depth = c == '\n' ? 0 : depth + (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
    if (c == ',' && depth == 0) c = '\n';
  }
  Strings patterns;
  for (const auto line : split_lines(text)) {
    if (!trim(line).empty()) patterns.emplace_back(trim(line));
  }
  return patterns;
}

Result<Strings> release_files(Step& step) {
  Strings files;
  for (const auto& pattern : release_patterns(step.input("files"))) {
    const auto found = TRY(match_files(step, pattern, step.resolve(step.input("working_directory")), true));
    if (found.empty() && step.input("fail_on_unmatched_files") == "true")
      return fail("no file matches {}", pattern);
    if (found.empty()) step.warn("no file matches " + pattern);
    for (const auto& file : found) {
      if (std::ranges::count(files, file) == 0) files.push_back(file);
    }
  }
  return files;
}

std::string release_body(Step& step) {
  if (const auto path = step.input("body_path"); !path.empty()) {
    const auto text = step.job().read_file(step.resolve(path));
    if (text) return *text;
    step.warn(text.error().message + ", so the input `body` is used");
  }
  return step.input("body");
}

Result<json::Value> existing_release(const ReleaseCalls& calls, const std::string& tag) {
  auto published = TRY(calls.find("tags/" + tag));
  if (!published.is(json::Kind::null)) return published;
  for (const auto& release : TRY(calls.list())) {
    if (release["tag_name"].string() == tag) return release;
  }
  return json::Value();
}

// The real action first creates a draft, and later removes the duplicates that parallel cells create. Here a
// new release is created in its final state, so only one cell can create it.
Result<json::Value> create_or_update_release(Step& step, const ReleaseCalls& calls, const std::string& tag) {
  const auto name = step.input("name");
  const auto body = release_body(step);
  json::Object fields{{"tag_name", tag}, {"target_commitish", step.input("target_commitish")}};
  if (!step.input("prerelease").empty()) fields.set("prerelease", step.input("prerelease") == "true");
  if (step.input("generate_release_notes") == "true") fields.set("generate_release_notes", true);
  const auto latest = step.input("make_latest");
  if (latest == "true" || latest == "false" || latest == "legacy") fields.set("make_latest", latest);

  // Several drafts may have the same tag, so the forge would not prevent a duplicate draft. This lock does.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  auto release = TRY(existing_release(calls, tag));
  if (release.is(json::Kind::null)) {
    auto fresh = fields;
    fresh.set("name", name.empty() ? tag : name);
    fresh.set("body", body);
    fresh.set("draft", step.input("draft") == "true");
    auto created = TRY(calls.create(std::move(fresh)));
    if (!created.is(json::Kind::null)) return created;
    release = TRY(existing_release(calls, tag));
  }
  const auto& before = release["body"].string();
  const bool append = step.input("append_body") == "true" && !before.empty();
  if (!body.empty()) fields.set("body", append ? before + "\n" + body : body);
  if (!name.empty() || release["name"].string().empty()) fields.set("name", name.empty() ? tag : name);
  if (step.input("draft") != "true") fields.set("draft", false);
  return calls.update(release, std::move(fields));
}

Result<> run_gh_release(Step& step) {
  auto tag = step.input("tag_name");
  if (tag.starts_with("refs/tags/")) tag = replace_all(tag, "refs/tags/", "");
  if (tag.empty() && step.variable("GITHUB_REF_TYPE") == "tag") tag = step.variable("GITHUB_REF_NAME");
  if (tag.empty() && step.input("draft") != "true") {
    return fail("a release needs a tag")
        .help("pass --ref refs/tags/NAME to run the workflow as if for a tag");
  }
  const auto files = TRY(release_files(step));
  const ReleaseCalls calls(step, step.input("repository"), step.input("token"));
  const auto release = TRY(create_or_update_release(step, calls, tag));

  json::Array assets;
  for (const auto& file : files) {
    if (const auto existing = ReleaseCalls::asset_named(release, file_name(file));
        !existing.is(json::Kind::null)) {
      if (!step.input("overwrite_files").empty() && step.input("overwrite_files") != "true") {
        step.log(fmt::format("Skipped {}, which the release already has", file_name(file)));
        continue;
      }
      TRY(calls.remove_asset(existing));
    }
    assets.push_back(TRY(calls.upload(release["upload_url"].string(), file, file_name(file))));
  }
  step.set_output("assets", json::to_json(std::move(assets)));
  step.set_output("url", release["html_url"].string());
  step.set_output("id", json::to_text(release["id"]));
  step.set_output("upload_url", release["upload_url"].string());
  return {};
}

}  // namespace

Implementation gh_release() { return {.run = run_gh_release}; }

}  // namespace wheelmill::actions
