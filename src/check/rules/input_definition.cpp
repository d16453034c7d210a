// input-definition: reports a workflow input whose default or options do not match its definition.
#include <algorithm>
#include <cmath>
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

using workflow::InputType;

void check_input_options(Subject& subject, const workflow::Input& input) {
  const auto name = quote(input.name.text);
  if (input.type != InputType::choice) {
    if (input.options.empty()) return;
    subject.warning(
        input.name.span,
        fail("the input {} has options, but its type is not choice", name).help("add `type: choice`"));
    return;
  }
  if (input.options.empty() && subject.is_valid()) {
    subject.error(input.name.span,
                  fail("the choice input {} has no options", name).help("list the choices in `options`"));
  }
  Strings options;
  std::set<std::string_view> seen;
  for (const auto& option : input.options) {
    options.push_back(option.text);
    if (seen.insert(option.text).second) continue;
    subject.warning(option.span,
                    fail("the input {} has this option twice", name).help("remove the duplicate"));
  }
  const auto& fallback = input.default_value;
  if (options.empty() || fallback.form != Form::literal || fallback.text.empty() ||
      seen.contains(fallback.text))
    return;
  subject.warning(fallback.span,
                  fail("the default {} is not among the options of {}", quote(fallback.text), name)
                      .help("{}", offer_choices(fallback.text, options, "options")));
}

void check_input_default(Subject& subject, const workflow::Input& input, bool is_call) {
  const auto& fallback = input.default_value;
  if (!fallback) return;
  const auto name = quote(input.name.text);
  if (is_call && input.required) {
    subject.warning(fallback.span, fail("the input {} is required, so its default is never used", name)
                                       .help("remove `required` or `default`"));
  }
  if (fallback.form != Form::literal || fallback.text.empty()) return;
  if (input.type == InputType::boolean && !is_any_of(to_lower(fallback.text), "true false")) {
    subject.error(fallback.span,
                  fail("the boolean input {} has the invalid default {}", name, quote(fallback.text))
                      .help("write true or false"));
  }
  if (input.type == InputType::number && std::isnan(json::to_number(fallback.text))) {
    subject.error(fallback.span,
                  fail("the number input {} has the invalid default {}", name, quote(fallback.text))
                      .help("write a number, or make the input a string"));
  }
}

}  // namespace

void check_input_definition(Subject& subject) {
  for (const auto& trigger : subject.workflow.triggers) {
    for (const auto& input : trigger.inputs) {
      check_input_options(subject, input);
      check_input_default(subject, input, trigger.event.text == "workflow_call");
    }
  }
}

}  // namespace wheelmill::check
