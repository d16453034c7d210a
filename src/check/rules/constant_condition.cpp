// constant-condition: an `if` that depends on nothing.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void judge_constancy(Subject& subject, const Template& condition, std::string_view owner) {
  if (!condition.is_whole || condition.expressions.size() != 1) return;
  const auto& expression = condition.expressions[0];
  // Text around an expression has been reported by the reader.
  if (expression.length < condition.text.size() || uses_status_function(condition)) return;
  const auto holds = known_condition(condition, {});
  if (!holds) return;
  subject.warning(condition.span, *holds ? fail("the condition is always true").help("remove it")
                                         : fail("the condition is always false, so the {} never runs", owner)
                                               .help("remove the {}, or comment it out", owner));
}

}  // namespace

void check_constant_condition(Subject& subject) {
  for (const auto& job : subject.jobs) {
    judge_constancy(subject, job.job->condition, "job");
    for (const auto& step : job.steps) judge_constancy(subject, step.step->condition, "step");
  }
}

}  // namespace wheelmill::check
