// retired-action: reports an action that is archived, that GitHub has disabled, or that uses an unsupported
// version of Node.
#include <algorithm>
#include <array>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

struct Retirement {
  std::string_view action;
  int newest;  // The last major version that uses Node 16 or older.
};

constexpr auto retirements = std::to_array<Retirement>({
    {"actions/cache", 3},
    {"actions/cache/restore", 3},
    {"actions/cache/save", 3},
    {"actions/checkout", 3},
    {"actions/configure-pages", 3},
    {"actions/delete-package-versions", 4},
    {"actions/dependency-review-action", 3},
    {"actions/deploy-pages", 2},
    {"actions/download-artifact", 3},
    {"actions/github-script", 6},
    {"actions/labeler", 4},
    {"actions/setup-dotnet", 3},
    {"actions/setup-go", 4},
    {"actions/setup-java", 3},
    {"actions/setup-node", 3},
    {"actions/setup-python", 4},
    {"actions/stale", 8},
    {"actions/upload-artifact", 3},
    {"aws-actions/configure-aws-credentials", 3},
    {"azure/login", 1},
    {"codecov/codecov-action", 3},
    {"dawidd6/action-download-artifact", 2},
    {"docker/build-push-action", 4},
    {"docker/login-action", 2},
    {"docker/metadata-action", 4},
    {"docker/setup-buildx-action", 2},
    {"docker/setup-qemu-action", 2},
    {"dorny/paths-filter", 2},
    {"github/codeql-action/analyze", 2},
    {"github/codeql-action/autobuild", 2},
    {"github/codeql-action/init", 2},
    {"google-github-actions/auth", 1},
    {"google-github-actions/setup-gcloud", 1},
    {"msys2/setup-msys2", 1},
    {"peaceiris/actions-gh-pages", 3},
    {"peter-evans/create-or-update-comment", 3},
    {"peter-evans/create-pull-request", 5},
    {"release-drafter/release-drafter", 5},
    {"softprops/action-gh-release", 1},
    {"swatinem/rust-cache", 1},
});

void check_action_version(Subject& subject, const workflow::Uses& uses) {
  const auto name = action_name(uses);
  if (is_any_of(name, "actions/create-release actions/upload-release-asset") ||
      name.starts_with("actions-rs/")) {
    subject.warning(uses.span, fail("{} is archived, and no longer maintained", quote(uses.repository))
                                   .help("run {} in a script",
                                         name.starts_with("actions/") ? "`gh release`" : "rustup or cargo"));
    return;
  }
  const auto* found = std::ranges::find(retirements, name, &Retirement::action);
  const auto major = major_version(uses);
  if (found == retirements.end() || !major || *major > found->newest) return;
  const bool is_off = is_any_of(name, "actions/upload-artifact actions/download-artifact") ||
                      (name == "actions/cache" && *major < 3);
  subject.warning(uses.span, fail("{} is retired: {}", quote(uses.text),
                                  is_off ? "jobs that use it fail on github.com"
                                         : "GitHub no longer supports its version of Node")
                                 .help("use v{} or later", found->newest + 1));
}

}  // namespace

void check_retired_action(Subject& subject) {
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (step.action) check_action_version(subject, step.action->uses);
    }
  }
  const auto* node =
      subject.outline.action ? std::get_if<workflow::NodeAction>(&subject.outline.action->runs) : nullptr;
  if (node && node->version > 0 && node->version < 20) {
    subject.warning(subject.source.find(fmt::format("node{}", node->version)),
                    fail("GitHub no longer supports Node {}", node->version).help("write `using: node24`"));
  }
}

}  // namespace wheelmill::check
