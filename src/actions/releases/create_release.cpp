// actions/create-release.
#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_create_release(Step& step) {
  const auto tag = replace_all(TRY(step.required("tag_name")), "refs/tags/", "");
  auto body =
      step.input("body_path").empty() ? "" : TRY(step.job().read_file(step.resolve(step.input("body_path"))));
  if (body.empty()) body = step.input("body");
  const auto target = step.input("commitish").empty() ? step.variable("GITHUB_SHA") : step.input("commitish");
  const json::Value fields = json::Object{{"tag_name", tag},
                                          {"name", replace_all(step.input("release_name"), "refs/tags/", "")},
                                          {"body", body},
                                          {"draft", step.input("draft") == "true"},
                                          {"prerelease", step.input("prerelease") == "true"},
                                          {"target_commitish", target}};
  const auto release = TRY(ReleaseCalls::from_variable(step).create(fields));
  if (release.is(json::Kind::null)) {
    return fail("cannot create the release: the tag {} already has a release (already_exists)", tag)
        .help("create the release in one job, and list that job in the `needs` of the others");
  }
  for (const auto* name : {"id", "html_url", "upload_url"})
    step.set_output(name, json::to_text(release[name]));
  return {};
}

}  // namespace

Implementation create_release() { return {.run = run_create_release}; }

}  // namespace wheelmill::actions
