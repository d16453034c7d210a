// implicit-success: reports a job's `if` that expects a needed job to fail or be skipped, but calls no status
// function. GitHub then adds success() to the condition, so the job is skipped in exactly that case.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

// Jobs with more needs are skipped. The work is quadratic, because each need is tried with the results of
// all.
constexpr size_t max_needs_tried = 100;

std::optional<bool> holds_when(const workflow::Job& job, std::string_view need_id, std::string_view result) {
  json::Object needs;
  for (const auto& need : job.needs)
    needs.set(need.text, json::Object{{"result", need.text == need_id ? result : "success"}});
  const json::Value context = std::move(needs);
  return known_condition(job.condition, {.needs = &context});
}

bool reads_result_of(const Template& condition, const std::string& id) {
  bool reads = false;
  for_each_node(condition.expressions[0].tree, [&](const expr::Node& node) {
    const auto path = path_of(node);
    reads |= path.size() == 3 && path[0] == "needs" && path[2] == "result" &&
             (path[1] == "*" || path[1] == to_lower(id));
  });
  return reads;
}

void check_needs_condition(Subject& subject, const workflow::Job& job) {
  for (const auto& need : job.needs) {
    if (!reads_result_of(job.condition, need.text)) continue;
    for (const auto& [result, event] :
         {std::pair{"failure", "fails"}, {"skipped", "is skipped"}, {"cancelled", "is cancelled"}}) {
      const bool never_runs = holds_when(job, "", "") == false;
      // `result != 'failure'` is usually just a way to test for success. Assume that it is meant to allow a
      // skipped job only if the needed job has an `if`.
      const bool is_meant =
          never_runs || std::string_view(result) == "failure" ||
          (std::string_view(result) == "skipped" && find_job(subject.workflow, need.text)->condition);
      if (!is_meant || holds_when(job, need.text, result) == false) continue;
      subject.report(never_runs ? Severity::error : Severity::warning, job.condition.span,
                     fail("the condition allows for the case that {} {}, but job {} is still skipped then",
                          quote(need.text), event, quote(job.id))
                         .help("a condition without a status function also requires success(); start it with "
                               "!cancelled() && or always() &&"));
      return;
    }
  }
}

}  // namespace

void check_implicit_success(Subject& subject) {
  for (const auto& job : subject.workflow.jobs) {
    const auto& condition = job.condition;
    if (!condition.is_valid || !uses_context(condition, "needs") || uses_status_function(condition) ||
        condition.expressions[0].length < condition.text.size() || job.needs.size() > max_needs_tried) {
      continue;
    }
    check_needs_condition(subject, job);
  }
}

}  // namespace wheelmill::check
