// action-input: checks the inputs that a step passes to a local or built-in action.
#include <algorithm>

#include "check/subject.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::check {
namespace {

struct DeclaredInput {
  std::string name;
  bool is_required = false;
  const std::string* deprecation = nullptr;
};

void check_step_inputs(Subject& subject, const StepView& step, const std::vector<DeclaredInput>& declared,
                       bool is_local) {
  const auto& [uses, with] = *step.action;
  if (with.form == Form::expression || !with.is_valid) return;
  const auto is_computed = [](const workflow::Entry& entry) {
    return entry.inserts || entry.key.form != Form::literal;
  };
  if (std::ranges::any_of(with.entries, is_computed)) return;

  Strings names;
  for (const auto& input : declared) {
    names.push_back(input.name);
    const auto& given = step.input(input.name);
    if (!given && input.is_required) {
      // GitHub's runner does not enforce required inputs, and a local action may not either, so that is a
      // warning.
      subject.report(is_local ? Severity::warning : Severity::error, uses.span,
                     fail("{} requires the input {}", quote(uses.text), quote(input.name))
                         .help("add the input to `with`"));
    } else if (given && input.deprecation && !input.is_required) {
      subject.warning(given.key_span, fail("the input {} is deprecated", quote(input.name))
                                          .help("{}", input.deprecation->empty() ? "remove the input"
                                                                                 : trim(*input.deprecation)));
    }
  }
  for (const auto& entry : with.entries) {
    const auto& key = entry.key.text;
    if (std::ranges::any_of(names, [&](const auto& name) { return equal_ignoring_case(name, key); }))
      continue;
    // Only the inputs of recent versions are known. Early versions had other inputs, so report only likely
    // typos.
    if (!is_local && major_version(uses).value_or(0) < 3 && !closest(key, names)) continue;
    subject.warning(entry.key.span, fail("{} has no input called {}", quote(uses.text), quote(key))
                                        .help("{}", offer_choices(key, names, "inputs")));
  }
}

void check_local_action(Subject& subject, const StepView& step, const Outline& local) {
  if (!local.loaded.errors.empty()) {
    const auto& first = local.loaded.errors[0];
    subject.error(step.action->uses.span, fail("the action is invalid: {}", first.message)
                                              .help("fix the error at {}:{}", first.file, first.span.line));
    return;
  }
  std::vector<DeclaredInput> declared;
  declared.reserve(local.action->inputs.size());
  for (const auto& input : local.action->inputs) {
    declared.push_back({input.name.text, input.required && !input.default_value,
                        input.deprecation_message ? &*input.deprecation_message : nullptr});
  }
  if (std::holds_alternative<workflow::DockerAction>(local.action->runs)) {
    declared.insert(declared.end(), {{"args"}, {"entrypoint"}});
  }
  check_step_inputs(subject, step, declared, true);
}

void check_input_versions(Subject& subject, const workflow::UsesStep& step,
                          const workflow::BuiltinAction& builtin) {
  const auto version = workflow::version_of(step.uses);
  if (!version) return;
  for (const auto& entry : step.with.entries) {
    if (auto known = workflow::check_input_version(builtin, entry.key.text, *version); !known)
      subject.warning(entry.key.span, Failure(std::move(known).error()));
  }
}

}  // namespace

void check_action_input(Subject& subject) {
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (!step.action) continue;
      const auto& uses = step.action->uses;
      // A missing local action is not reported, because an earlier step may check it out.
      if (const auto* local = subject.repository.action(uses)) check_local_action(subject, step, *local);
      const auto* builtin = workflow::find_builtin_action(action_name(uses));
      if (!builtin || builtin->does_nothing) continue;
      std::vector<DeclaredInput> declared;
      declared.reserve(builtin->inputs.size());
      for (const auto& input : builtin->inputs) declared.push_back({std::string(input.name), input.required});
      check_step_inputs(subject, step, declared, false);
      check_input_versions(subject, *step.action, *builtin);
    }
  }
}

}  // namespace wheelmill::check
