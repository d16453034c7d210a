#include "run/schedule/matrix_gate.hpp"

#include "plan/tree.hpp"

namespace wheelmill::run {

Gate matrix_gate(const Request& request, Shared& shared) {
  const auto& selection = request.options.selection;
  if (!request.only_jobs.empty() || plan::check_selection(request.plan, selection.matrix)) return {};

  const auto jobs = plan::all_jobs(request.plan);
  plan::JobIds awaited;
  for (const auto& placed : jobs) {
    if (placed.planned->outlook != plan::Outlook::undecided || !placed.planned->cells.empty()) continue;
    awaited.merge(plan::awaited_for_cells(*placed.planned));
    awaited.merge(placed.planned->unknowns.awaited_by(placed.job().condition));
  }
  // Only jobs of the top-level workflow can run ahead of the others.
  std::erase_if(awaited, [](const std::string& id) { return id.contains('/'); });

  const auto check = [&request, &shared, &selection]() -> Result<> {
    const auto find_callee = [&](const plan::Callee& caller, const workflow::Job& job) {
      return request.callees.find_for_plan(caller, job, &request.services.repositories,
                                           request.interruption.cancel);
    };
    // Any other mistake in the plan is reported by the job that has it.
    const auto plan =
        plan::predict(request.workflow, request.scope, selection, {find_callee, shared.results});
    if (!plan || !plan::knows_all_cells(*plan)) return {};
    const auto checked = plan::check_selection(*plan, selection.matrix);
    if (checked) return {};
    return fail("{}", shared.masker.mask_pieces(checked.error().message))
        .help("{}", shared.masker.mask_pieces(checked.error().help));
  };
  return {plan::with_needed_jobs(jobs, std::move(awaited)), check};
}

}  // namespace wheelmill::run
