// constant-condition: reports an `if` that is always true or always false.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void check_condition(Subject& subject, const Template& condition, std::string_view owner) {
  if (!condition.is_valid || condition.expressions.size() != 1) return;
  const auto& expression = condition.expressions[0];
  // The loader has already reported a condition with text around its expression.
  if (expression.length < condition.text.size() || uses_status_function(condition)) return;
  const auto holds = known_condition(condition, {});
  if (!holds) return;
  subject.warning(condition.span, *holds ? fail("the condition is always true").help("remove the condition")
                                         : fail("the condition is always false, so the {} never runs", owner)
                                               .help("remove the {}, or comment it out", owner));
}

}  // namespace

void check_constant_condition(Subject& subject) {
  for (const auto& job : subject.jobs) {
    check_condition(subject, job.job->condition, "job");
    for (const auto& step : job.steps) check_condition(subject, step.step->condition, "step");
  }
}

}  // namespace wheelmill::check
