// unused-input: reports an input of a workflow or composite action that nothing reads.
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

// Adds the lower-case names of the inputs that the expression reads. Adds "*" if it reads all inputs at once,
// or uses a computed name.
void add_read_inputs(const expr::Node& node, bool only_of_event, std::set<std::string>& names) {
  auto path = path_of(node);
  const bool is_event = !path.empty() && path[0] == "github";
  if (is_event && (path.size() == 1 || path[1] == "event_path" || (path[1] == "event" && path.size() == 2)))
    names.insert("*");
  if (is_event && path.size() > 2 && path[1] == "event") path.erase(path.begin(), path.begin() + 2);
  if (!path.empty() && path[0] == "inputs" && (is_event || !only_of_event))
    names.insert(path.size() > 1 ? path[1] : "*");

  // In a property path, only the computed keys can read more inputs.
  const auto* part = &node;
  for (; !path.empty() && !part->operands.empty(); part = &part->operands.front()) {
    if (part->operands.size() > 1) add_read_inputs(part->operands[1], only_of_event, names);
  }
  for (const auto& operand : part->operands) add_read_inputs(operand, only_of_event, names);
}

// Like add_read_inputs, but searches plain text.
void add_named_inputs(std::string_view text, std::set<std::string>& names) {
  constexpr std::string_view start = "inputs.";
  if (text.contains("inputs[")) names.insert("*");
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
    text.remove_prefix(at + start.size());
    names.emplace(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-")));
  }
}

// A script can read the inputs of workflow_dispatch from the event payload.
bool has_script_that_reads_event(const Outline& outline) {
  return contains_any(outline.loaded.text, "GITHUB_EVENT_PATH payload.inputs");
}

// Adds the inputs that a called workflow or action reads through `github.event`. Its `inputs` context is
// ignored, because that holds its own inputs.
void add_inputs_of_event(const Outline* called, Repository& repository, std::set<std::string>& names) {
  if (called == nullptr) return;
  if (has_script_that_reads_event(*called)) names.insert("*");
  for (const auto& site : find_sites(*called, repository)) {
    for (const auto& expression : site.scalar->expressions) add_read_inputs(expression.tree, true, names);
  }
}

std::set<std::string> inputs_read_through_event(Subject& subject) {
  std::set<std::string> names;
  if (has_script_that_reads_event(subject.outline)) names.insert("*");
  auto& repository = subject.repository;
  for (const auto& job : subject.jobs) {
    if (job.job->call) add_inputs_of_event(repository.workflow(job.job->call->uses), repository, names);
    for (const auto& step : job.steps) {
      if (step.action) add_inputs_of_event(repository.action(step.action->uses), repository, names);
    }
  }
  return names;
}

// An unused input is often kept on purpose, so that existing callers do not break.
bool is_kept_on_purpose(std::string_view description) {
  return contains_any(to_lower(description), "deprecated ignored unused obsolete");
}

}  // namespace

void check_unused_input(Subject& subject) {
  std::vector<const workflow::Word*> declared;
  for (const auto& trigger : subject.workflow.triggers) {
    if (trigger.inputs.empty()) continue;
    const auto elsewhere = trigger.event.text == "workflow_dispatch" ? inputs_read_through_event(subject)
                                                                     : std::set<std::string>();
    for (const auto& input : trigger.inputs) {
      if (elsewhere.contains("*") || elsewhere.contains(to_lower(input.name.text))) continue;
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
    for (const auto& expression : site.scalar->expressions) add_read_inputs(expression.tree, false, read);
  }
  // The loader drops invalid parts of the file, and those parts may read inputs, so search the raw text too.
  if (!subject.is_valid()) add_named_inputs(to_lower(subject.outline.loaded.text), read);
  if (read.contains("*")) return;
  for (const auto* name : declared) {
    if (read.contains(to_lower(name->text))) continue;
    subject.warning(name->span, fail("nothing reads the input {}", quote(name->text))
                                    .help("read it as inputs.{}, or remove the input", name->text));
  }
}

}  // namespace wheelmill::check
