#include "run/schedule/call.hpp"

#include <algorithm>

#include "plan/call_inputs.hpp"
#include "plan/event.hpp"
#include "run/prepare/refusals.hpp"
#include "run/schedule/graph.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::run {
namespace {

Result<> no_errors(const std::vector<Error>& errors) {
  if (errors.empty()) return {};
  Strings messages;
  for (const auto& error : errors) messages.push_back(error_as_text(error));
  return fail("{}", join(messages, "\n"));
}

Result<json::Value> pass_inputs(const workflow::Job& job, const expr::Scope& scope,
                                const workflow::Workflow& callee, const workflow::Trigger& trigger) {
  const auto given = TRY(plan::given_inputs(job.call->with, trigger, scope));
  return plan::resolve_inputs(callee, {"workflow_call", "", &trigger}, given, scope);
}

Result<json::Value> pass_secrets(const Assignment& assignment) {
  const auto& own = assignment.invocation.secrets;
  const auto& secrets = assignment.job.call->secrets;
  if (secrets.literal.string() == "inherit") return own;
  auto scope = assignment.scope;
  scope.contexts.set("secrets", own);
  json::Object passed{{"GITHUB_TOKEN", own["GITHUB_TOKEN"]}};
  for (auto& [name, value] : TRY(workflow::evaluate_pairs(secrets, scope)))
    passed.set(name, std::move(value));
  return passed;
}

Result<plan::Plan> plan_callee(const workflow::Workflow& callee, const expr::Scope& scope,
                               const Options& options) {
  auto plan = TRY(plan::make_plan(callee, scope));
  for (auto& planned : plan.jobs)
    planned.cells = plan::filter_cells(std::move(planned.cells), options.selection.matrix);
  return plan;
}

Result<CellResult> call_workflow(Shared& shared, const Assignment& assignment) {
  const auto& caller = assignment.invocation;
  const auto& job = assignment.job;
  if (caller.depth == max_call_depth)
    return fail("reusable workflows may nest at most {} levels deep", max_call_depth);
  const auto origin = origin_repository_of(job.call->uses, caller.origin);
  const auto* loaded =
      TRY(shared.callees.find(origin, job.call->uses.path, &shared.services.repositories, assignment.cancel));
  TRY(no_errors(loaded->errors));
  const auto& callee = loaded->workflow;
  const auto& permissions = workflow::permissions_of(caller.workflow, job, caller.permissions);
  TRY(no_errors(workflow::check_call(caller.workflow, job, permissions, callee)));
  const auto* trigger = workflow::find_trigger(callee, "workflow_call");
  if (trigger == nullptr) return fail("{} does not run on workflow_call", callee.file);

  Invocation invocation{
      .workflow = callee,
      .scope = caller.scope,
      .secrets = TRY(pass_secrets(assignment)),
      .origin = origin,
      .id_prefix = caller.id_prefix + job.id + "/",
      .name_prefix = caller.name_prefix + assignment.cell.name + " / ",
      .key_prefix = key_of(caller, job, assignment.cell) + "/",
      .after_new_work = assignment.after_new_work,
      .depth = caller.depth + 1,
      .groups = assignment.groups,
      .permissions = permissions,
      .cache_mode = cache_mode_of(caller, job),
      .needs = shared.needs_of(caller, job),
      .matrix = store::join_matrices(caller.matrix, assignment.cell.matrix),
  };
  invocation.scope.contexts.set("inputs", TRY(pass_inputs(job, assignment.scope, callee, *trigger)));
  const auto plan = TRY(plan_callee(callee, invocation.scope, shared.options));
  TRY(no_errors(find_refusals(callee, plan, shared.options)));

  auto scope = invocation.scope;
  const auto result = TRY(run_jobs(shared, std::move(invocation), plan, assignment.cancel));
  scope.contexts.set("jobs", result.jobs);
  CellResult cell{
      .conclusion = result.conclusion, .shown_by_callee = true, .is_new_work = result.has_new_work};
  for (const auto& output : trigger->outputs) {
    cell.outputs.emplace_back(output.name.text, TRY(workflow::evaluate_text(output.value, scope)));
  }
  return cell;
}

}  // namespace

CellResult run_call(Shared& shared, const Assignment& assignment) {
  auto result = call_workflow(shared, assignment);
  if (!result) return {store::Conclusion::failure, shared.masker.mask_pieces(error_as_text(result.error()))};
  return *std::move(result);
}

}  // namespace wheelmill::run
