// action-bug: reports a release of an action that has a known bug, if the job does something that the bug
// affects. The built-in action reproduces each of these bugs.
#include <algorithm>
#include <span>

#include "check/subject.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::check {
namespace {

// A `push` with no filter runs for tags too. But such a workflow may never see a tag, so it does not count.
bool is_meant_for_tags(const workflow::Workflow& workflow) {
  const auto* push = find_trigger(workflow, "push");
  return find_trigger(workflow, "release") != nullptr ||
         (push != nullptr && find_filter(*push, "tags") != nullptr);
}

bool reads_tag_annotation(const ScriptCommand& command) {
  if (command.program() != "git") return false;
  if (command.has("describe")) return !command.has("--tags") && !command.has("--all");
  const auto shows_message = [](const Argument& argument) {
    return argument.text.starts_with("-n") || contains_any(argument.text, "%(contents %(tagger");
  };
  return command.has("verify-tag") ||
         (command.has("tag") && (command.has("-v") || command.has("--verify"))) ||
         ((command.has("tag") || command.has("for-each-ref")) &&
          std::ranges::any_of(command.arguments, shows_message));
}

// Looks inside each `$( )` too, because a script usually assigns what git prints to a variable.
bool script_reads_tag_annotation(const Script& script) {
  if (std::ranges::any_of(script.commands, reads_tag_annotation)) return true;
  constexpr std::string_view opening = "$(git ";
  for (size_t at = 0; (at = script.text.find(opening, at)) != std::string_view::npos;) {
    const size_t end = past_brackets(script.text, at + 1);
    const Template inner{.form = Form::literal,
                         .text = std::string(script.text.substr(at + 2, end - at - 3))};
    if (std::ranges::any_of(parse_script(inner, script.dialect).commands, reads_tag_annotation)) return true;
    at = end;
  }
  return false;
}

// The usual workaround is to fetch the tag again.
bool needs_annotated_tag(std::span<const StepView> later_steps) {
  for (const auto& step : later_steps) {
    if (step.uses("actions/checkout") || step.script.text.contains("git fetch")) return false;
    if (script_reads_tag_annotation(step.script)) return true;
  }
  return false;
}

// `steps` starts with the checkout.
void check_checkout_tags(Subject& subject, std::span<const StepView> steps) {
  const auto& step = steps.front();
  const auto version = workflow::version_of(step.action->uses);
  if (!version || *version >= workflow::checkout_tags_fixed) return;
  const auto fixed = workflow::tag_of(workflow::checkout_tags_fixed);
  const bool is_for_tag =
      is_meant_for_tags(subject.workflow) && !step.input("ref") && !step.input("repository");
  const auto& fetch_tags = step.input("fetch-tags");
  const auto& depth = step.input("fetch-depth");
  const bool follows_tags =
      equal_ignoring_case(fetch_tags.text, "true") && depth.form != Form::expression && depth.text != "0";
  if (follows_tags && (is_for_tag || !depth || depth.text == "1")) {
    subject.warning(fetch_tags.key_span,
                    fail("before {}, `fetch-tags` {}", fixed,
                         is_for_tag ? "makes actions/checkout fail in a run for a tag"
                                    : "fetches only the tags of the one commit that is checked out")
                        .help("use actions/checkout@{} or later, or `fetch-depth: 0`", fixed));
  } else if (is_for_tag && needs_annotated_tag(steps.subspan(1))) {
    subject.warning(
        step.action->uses.span,
        fail("before {}, actions/checkout turns the run's tag into a lightweight tag, but a later "
             "step needs the annotated tag",
             fixed)
            .help("use actions/checkout@{} or later, or pass --tags to `git describe`", fixed));
  }
}

}  // namespace

void check_action_bug(Subject& subject) {
  for (const auto& job : subject.jobs) {
    for (std::span steps = job.steps; !steps.empty(); steps = steps.subspan(1)) {
      if (steps.front().uses("actions/checkout")) check_checkout_tags(subject, steps);
    }
  }
}

}  // namespace wheelmill::check
