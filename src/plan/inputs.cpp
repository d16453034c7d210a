#include <algorithm>
#include <cmath>

#include "base/suggestions.hpp"
#include "plan/event.hpp"

namespace wheelmill::plan {
namespace {

using json::Value;
using workflow::Input;
using workflow::InputType;

Result<Value> typed(const Input& input, const std::string& text) {
  const auto wrong = [&] {
    return fail("the input {} cannot be {}", quote(input.name.text), quote(text)).at(input.name.span);
  };
  if (input.type == InputType::boolean) {
    if (equal_ignoring_case(text, "true")) return true;
    if (equal_ignoring_case(text, "false")) return false;
    return wrong().help("expected true or false");
  }
  if (input.type == InputType::number) {
    const double number = json::to_number(text);
    if (trim(text).empty() || !std::isfinite(number)) return wrong().help("expected a number");
    return number;
  }
  if (input.type == InputType::choice) {
    Strings options;
    for (const auto& option : input.options) options.push_back(option.text);
    if (std::ranges::find(options, text) == options.end()) {
      return wrong().help("{}", offer_choices(text, options, "options"));
    }
  }
  return text;
}

Result<Value> default_of(const Input& input, bool is_call, const expr::Scope& scope) {
  // Except for workflow_call, GitHub keeps a default as written, so 3.10 stays "3.10".
  const auto text = is_call ? TRY(evaluate_text(input.default_value, scope)) : input.default_value.text;
  if (!text.empty()) return input.type == InputType::choice ? text : typed(input, text);
  if (input.type == InputType::boolean) return false;
  if (input.type == InputType::number && is_call) return 0;
  // GitHub's web form preselects the first option.
  if (input.type == InputType::choice && !input.default_value && !input.options.empty())
    return input.options[0].text;
  return "";
}

std::string options_for_missing(const workflow::Trigger& trigger, const json::Object& given) {
  Strings options;
  for (const auto& input : trigger.inputs) {
    if (input.required && !input.default_value && !given.find(input.name.text))
      options.push_back(fmt::format("--input {}=VALUE", input.name.text));
  }
  return join(options, " ");
}

Result<Value> resolve(const workflow::Trigger& trigger, const StringMap& given, const expr::Scope& scope) {
  Strings names;
  for (const auto& input : trigger.inputs) names.push_back(input.name.text);
  for (const auto& pair : given) {
    if (std::ranges::any_of(names, [&](const auto& name) { return equal_ignoring_case(name, pair.first); }))
      continue;
    return fail("{} has no input called {}", trigger.event.text, quote(pair.first))
        .at(trigger.event.span)
        .help("{}", offer_choices(pair.first, names, "inputs"));
  }

  const auto texts = json::object_of(given);
  json::Object inputs;
  for (const auto& input : trigger.inputs) {
    const auto& name = input.name.text;
    if (const auto* text = texts.object().find(name)) {
      inputs.set(name, TRY(typed(input, text->string())));
    } else if (input.required && !input.default_value) {
      return fail("the input {} is required", quote(name))
          .at(input.name.span)
          .help("pass {}", options_for_missing(trigger, texts.object()));
    } else {
      auto so_far = scope;
      if (uses_context(input.default_value, "inputs")) so_far.contexts.set("inputs", inputs);
      inputs.set(name, TRY(default_of(input, trigger.event.text == "workflow_call", so_far)));
    }
  }
  return inputs;
}

}  // namespace

Result<Value> resolve_inputs(const workflow::Workflow& workflow, const Event& event, const StringMap& given,
                             const expr::Scope& scope) {
  auto inputs = resolve(*event.trigger, given, scope);
  if (!inputs) return Failure(std::move(inputs).error()).in(workflow.file);
  return inputs;
}

Value inputs_as_text(const Value& inputs) {
  json::Object texts;
  for (const auto& [name, value] : inputs.object()) texts.set(name, json::to_text(value));
  return texts;
}

}  // namespace wheelmill::plan
