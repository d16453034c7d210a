// workflow-call: checks a call to a reusable workflow in the same repository against that workflow.
#include <algorithm>
#include <set>

#include "check/subject.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::check {
namespace {

// Returns true if `from` calls `goal`, directly or indirectly.
bool leads_to(Subject& subject, const Outline& from, const Outline& goal, std::set<const Outline*>& seen) {
  if (!seen.insert(&from).second) return false;
  for (const auto& job : from.workflow.jobs) {
    const auto* next = job.call ? subject.repository.workflow(job.call->uses) : nullptr;
    if (next && (next == &goal || leads_to(subject, *next, goal, seen))) return true;
  }
  return false;
}

// Checks the inputs that are passed as expressions. check_call handles literal values.
void check_passed_types(Subject& subject, const workflow::WorkflowCall& call,
                        const workflow::Trigger& trigger) {
  for (const auto& input : trigger.inputs) {
    const auto& given = call.with[input.name.text];
    if (given.form != Form::expression || input.type == workflow::InputType::string) continue;
    const auto site = std::ranges::find(subject.sites(), &given, &Site::scalar);
    const auto& first = given.expressions[0];
    if (first.length == given.text.size() && !type_of(first.tree, *site->contexts)->is(json::Kind::string))
      continue;
    subject.warning(given.span,
                    fail("the input {} is a {}, but this expression returns a string", quote(input.name.text),
                         input.type == workflow::InputType::boolean ? "boolean" : "number")
                        .help("convert the string with fromJSON()"));
  }
}

void check_local_call(Subject& subject, const workflow::Job& job) {
  const auto& uses = job.call->uses;
  const auto* callee = subject.repository.workflow(uses);
  if (!callee) {
    subject.error(uses.span, fail("there is no workflow {}", quote(uses.path))
                                 .help("write the path relative to the root of the repository"));
    return;
  }
  if (!callee->loaded.errors.empty()) {
    const auto& first = callee->loaded.errors[0];
    subject.error(uses.span, fail("the called workflow is invalid: {}", first.message)
                                 .help("fix the error at {}:{}", first.file, first.span.line));
    return;
  }
  if (std::set<const Outline*> seen; leads_to(subject, *callee, *callee, seen)) {
    subject.error(uses.span,
                  fail("{} calls itself", quote(uses.path)).help("remove one of the calls in this cycle"));
  }
  const auto& granted = permissions_of(subject.workflow, job, job.permissions);
  if (job.call->with.is_valid && job.call->secrets.is_valid && granted.is_valid) {
    for (auto& error : check_call(subject.workflow, job, granted, callee->workflow)) {
      const auto span = error.span;
      subject.error(span, Failure(std::move(error)));
    }
  }
  if (const auto* trigger = find_trigger(callee->workflow, "workflow_call"))
    check_passed_types(subject, *job.call, *trigger);
}

}  // namespace

void check_workflow_call(Subject& subject) {
  if (subject.repository.root().empty()) return;
  for (const auto& job : subject.workflow.jobs) {
    if (job.call && is_local(job.call->uses)) check_local_call(subject, job);
  }
}

}  // namespace wheelmill::check
