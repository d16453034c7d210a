#include "plan/call_inputs.hpp"

#include "plan/event.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::plan {

Result<StringMap> given_inputs(const workflow::Template& with, const workflow::Trigger& trigger,
                               const expr::Scope& scope) {
  const auto values = TRY(evaluate(with, scope));
  StringMap given;
  for (const auto& input : trigger.inputs) {
    const auto* value = values.object().find(input.name.text);
    if (value == nullptr) continue;
    if (const auto fits = workflow::check_input_type(input, *value); !fits) {
      const auto& written = with[input.name.text];
      return workflow::error_at(written ? written : with,
                                fail("invalid input \"{}\": {}", input.name.text, fits.error().message)
                                    .help("{}", fits.error().help));
    }
    given[input.name.text] = json::to_text(*value);
  }
  return given;
}

Result<CallInputs> predict_inputs(const workflow::WorkflowCall& call, const workflow::Workflow& callee,
                                  const expr::Scope& scope, const Unknowns& unknowns) {
  const auto* declared = find_trigger(callee, "workflow_call");
  if (declared == nullptr) return fail("{} does not run on workflow_call", callee.file);

  CallInputs inputs;
  auto with = call.with;
  std::erase_if(with.entries, [&](const workflow::Entry& entry) {
    auto awaited = unknowns.awaited_by(entry.value);
    return !awaited.empty() && inputs.unknown.emplace(to_lower(entry.key.text), std::move(awaited)).second;
  });
  // If `with` is one expression, it may set any input.
  if (const auto awaited = unknowns.awaited_by(with); !awaited.empty()) {
    for (const auto& input : declared->inputs) inputs.unknown[to_lower(input.name.text)] = awaited;
    with = {};
  }

  auto trigger = *declared;
  std::erase_if(trigger.inputs, [&](const workflow::Input& input) {
    return inputs.unknown.contains(to_lower(input.name.text));
  });
  const auto given = TRY(given_inputs(with, trigger, scope));
  inputs.known = TRY(resolve_inputs(callee, {"workflow_call", "", &trigger}, given, scope));
  return inputs;
}

json::Value predict_secrets(const workflow::WorkflowCall& call, const json::Value& own, expr::Scope scope) {
  if (call.secrets.literal.string() == "inherit") return own;
  scope.contexts.set("secrets", own);
  json::Object passed{{"GITHUB_TOKEN", own["GITHUB_TOKEN"]}};
  for (auto& [name, value] : evaluate_pairs(call.secrets, scope).value_or(workflow::Pairs()))
    passed.set(name, std::move(value));
  return passed;
}

}  // namespace wheelmill::plan
