// script-injection: reports untrusted text, such as a pull request's title, that an expression inserts into a
// script. The text can then run as code.
#include <algorithm>
#include <array>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

constexpr auto untrusted_paths = std::to_array<std::string_view>({
    "github.head_ref",
    "github.event.comment.body",
    "github.event.commits.*.author.email",
    "github.event.commits.*.author.name",
    "github.event.commits.*.message",
    "github.event.discussion.body",
    "github.event.discussion.title",
    "github.event.head_commit.author.email",
    "github.event.head_commit.author.name",
    "github.event.head_commit.message",
    "github.event.issue.body",
    "github.event.issue.title",
    "github.event.pages.*.page_name",
    "github.event.pull_request.body",
    "github.event.pull_request.head.label",
    "github.event.pull_request.head.ref",
    "github.event.pull_request.head.repo.default_branch",
    "github.event.pull_request.title",
    "github.event.review.body",
    "github.event.review_comment.body",
    "github.event.workflow_run.display_title",
    "github.event.workflow_run.head_branch",
    "github.event.workflow_run.head_commit.author.email",
    "github.event.workflow_run.head_commit.author.name",
    "github.event.workflow_run.head_commit.message",
});

// If `as_json` is true, an object that contains untrusted text is also untrusted.
bool is_untrusted(const Strings& path, bool as_json) {
  if (path.empty() || path[0] != "github" || (path.size() > 1 && !is_any_of(path[1], "event head_ref")))
    return false;
  return std::ranges::any_of(untrusted_paths, [&](std::string_view untrusted) {
    const auto names = split(untrusted, '.');
    if (as_json ? path.size() > names.size() : path.size() != names.size()) return false;
    return std::equal(path.begin(), path.end(), names.begin(),
                      [](const auto& a, auto b) { return a == b || a == "*"; });
  });
}

// Recurses only into operands whose text can become part of the result.
void find_injections(Subject& subject, const workflow::Embedded& expression, const expr::Node& node,
                     bool as_json) {
  using expr::Operation;
  if (const auto path = path_of(node); is_untrusted(path, as_json)) {
    const bool is_sure = is_untrusted(path, false);
    subject.report(is_sure ? Severity::error : Severity::warning, span_of(expression, node),
                   fail("{} {} untrusted text, and is inserted into a script",
                        quote(written(expression, node)), is_sure ? "is" : "contains")
                       .help("pass the value in `env`, and read the environment variable in the script"));
  }
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const bool is_last = i + 1 == node.operands.size();
    const bool passes = node.operation == Operation::logical_or ||
                        (node.operation == Operation::logical_and && is_last) ||
                        is_any_of(node.name, "format join toJSON fromJSON") ||
                        (node.name == "case" && (i % 2 == 1 || is_last));
    if (passes) find_injections(subject, expression, node.operands[i], as_json || node.name == "toJSON");
  }
}

}  // namespace

void check_script_injection(Subject& subject) {
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (!step.run && !step.uses("actions/github-script")) continue;
      for (const auto& expression : (step.run ? step.run->script : step.input("script")).expressions) {
        find_injections(subject, expression, expression.tree, false);
      }
    }
  }
}

}  // namespace wheelmill::check
