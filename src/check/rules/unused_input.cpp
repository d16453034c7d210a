// unused-input: an input of a workflow or composite action that nothing reads.
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

// The names in lower case; "*" when all are read at once, or by a computed name.
void add_read_inputs(const expr::Node& node, std::set<std::string>& names) {
  auto path = path_of(node);
  const bool is_event = !path.empty() && path[0] == "github";
  if (is_event && (path.size() == 1 || path[1] == "event_path" || (path[1] == "event" && path.size() == 2)))
    names.insert("*");
  if (is_event && path.size() > 2 && path[1] == "event") path.erase(path.begin(), path.begin() + 2);
  if (!path.empty() && path[0] == "inputs") names.insert(path.size() > 1 ? path[1] : "*");

  // Of a path, only the computed keys are left to look at.
  const auto* part = &node;
  for (; !path.empty() && !part->operands.empty(); part = &part->operands.front()) {
    if (part->operands.size() > 1) add_read_inputs(part->operands[1], names);
  }
  for (const auto& operand : part->operands) add_read_inputs(operand, names);
}

// The same from text alone.
void add_named_inputs(std::string_view text, std::set<std::string>& names) {
  constexpr std::string_view start = "inputs.";
  if (text.contains("inputs[")) names.insert("*");
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
    text.remove_prefix(at + start.size());
    names.emplace(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-")));
  }
}

// A script, or what the workflow calls, can find the inputs of workflow_dispatch in the event.
bool passes_event_on(Subject& subject) {
  const auto reads_event = [](const Outline* other) {
    return other && contains_any(other->read.text, "event.inputs GITHUB_EVENT_PATH");
  };
  if (contains_any(subject.outline.read.text, "GITHUB_EVENT_PATH payload.inputs")) return true;
  for (const auto& job : subject.jobs) {
    if (job.job->call && reads_event(subject.repository.workflow(job.job->call->uses))) return true;
    for (const auto& step : job.steps) {
      if (step.action && reads_event(subject.repository.action(step.action->uses))) return true;
    }
  }
  return false;
}

// An input is often kept so that its callers do not break.
bool is_kept_on_purpose(std::string_view description) {
  return contains_any(to_lower(description), "deprecated ignored unused obsolete");
}

}  // namespace

void check_unused_input(Subject& subject) {
  std::vector<const workflow::Word*> declared;
  for (const auto& trigger : subject.workflow.triggers) {
    if (trigger.inputs.empty() || (trigger.event.text == "workflow_dispatch" && passes_event_on(subject)))
      continue;
    for (const auto& input : trigger.inputs) {
      if (!is_kept_on_purpose(input.description)) declared.push_back(&input.name);
    }
  }
  if (const auto* action = subject.outline.action;
      action && std::holds_alternative<workflow::CompositeAction>(action->runs)) {
    for (const auto& input : action->inputs) {
      if (!input.deprecation_message && !is_kept_on_purpose(input.description))
        declared.push_back(&input.name);
    }
  }
  if (declared.empty()) return;

  std::set<std::string> read;
  for (const auto& site : subject.sites()) {
    for (const auto& expression : site.scalar->expressions) add_read_inputs(expression.tree, read);
  }
  // What the reader has dropped may have read some.
  if (!subject.is_whole()) add_named_inputs(to_lower(subject.outline.read.text), read);
  if (read.contains("*")) return;
  for (const auto* name : declared) {
    if (read.contains(to_lower(name->text))) continue;
    subject.warning(name->span, fail("nothing reads the input {}", quote(name->text))
                                    .help("use it as inputs.{}, or remove it", name->text));
  }
}

}  // namespace wheelmill::check
