#include "plan/tree.hpp"

#include <algorithm>

namespace wheelmill::plan {
namespace {

void add_jobs(const Plan& plan, const PlacedJob& caller, std::vector<PlacedJob>& jobs) {
  const auto prefix = caller.id.empty() ? "" : caller.id + "/";
  for (const auto& planned : plan.jobs) {
    PlacedJob placed{&plan,          &planned,     prefix + planned.job->id,
                     caller.callers, caller.needs, caller.callers_are_certain};
    for (const auto& need : planned.job->needs) placed.needs.insert(prefix + need.text);
    jobs.push_back(placed);

    placed.callers_are_certain = placed.is_certain();
    placed.callers.push_back(nullptr);
    for (const auto& call : planned.calls) {
      placed.callers.back() = &call.cell;
      if (call.plan) add_jobs(*call.plan, placed, jobs);
    }
  }
}

}  // namespace

expr::Scope PlacedJob::scope_of(const Cell& cell) const {
  auto scope = cell_scope(plan->scope, cell);
  scope.contexts.set("needs", planned->needs);
  return scope;
}

std::vector<PlacedJob> all_jobs(const Plan& plan) {
  std::vector<PlacedJob> jobs;
  add_jobs(plan, {}, jobs);
  return jobs;
}

bool knows_all_cells(const Plan& plan) {
  return std::ranges::all_of(plan.jobs, [](const PlannedJob& planned) {
    if (planned.outlook == Outlook::undecided && planned.cells.empty()) return false;
    return std::ranges::all_of(planned.calls,
                               [](const Call& call) { return call.plan && knows_all_cells(*call.plan); });
  });
}

Result<> check_selection(const Plan& plan, const MatrixFilter& filter) {
  if (filter.empty()) return {};
  std::vector<Cell> cells;
  JobIds skipped;
  bool selects_a_cell = false;
  const auto is_filtered = [&](const Cell* cell) { return has_key_of(*cell, filter); };
  for (const auto& placed : all_jobs(plan)) {
    const auto& unfiltered = placed.planned->unfiltered_cells;
    cells.insert(cells.end(), unfiltered.begin(), unfiltered.end());
    if (placed.planned->outlook == Outlook::skipped && unfiltered.empty() && may_have_matrix(placed.job()))
      skipped.insert(placed.id);
    if (placed.job().call) continue;
    for (const auto& cell : filter_cells(unfiltered, filter))
      selects_a_cell |= is_filtered(&cell) || std::ranges::any_of(placed.callers, is_filtered);
  }
  TRY(check_filter(cells, filter, {skipped.begin(), skipped.end()}));
  if (selects_a_cell) return {};
  return fail("no cell matches all the --matrix options together")
      .help("`wheelmill plan` with fewer options lists the cells");
}

JobIds awaited_for_cells(const PlannedJob& planned) {
  if (planned.outlook == Outlook::skipped) return {};
  auto ids = planned.unknowns.awaited_by(planned.job->strategy);
  ids.merge(planned.unknowns.awaited_by(planned.job->runs_on));
  return ids;
}

JobIds with_needed_jobs(const std::vector<PlacedJob>& jobs, JobIds ids) {
  // A job needs only jobs that come before it in the list.
  for (size_t i = jobs.size(); i-- > 0;) {
    if (ids.contains(jobs[i].id)) ids.insert(jobs[i].needs.begin(), jobs[i].needs.end());
  }
  return ids;
}

}  // namespace wheelmill::plan
