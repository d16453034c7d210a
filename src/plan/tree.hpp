// Answers questions about a whole plan, including the workflows that it calls.
#pragma once

#include "plan/plan.hpp"

namespace wheelmill::plan {

// A job at its place in the tree of calls. It points into the plan.
struct PlacedJob {
  const Plan* plan = nullptr;
  const PlannedJob* planned = nullptr;
  std::string id;                    // "CALLER/JOB" for a job of a called workflow.
  std::vector<const Cell*> callers;  // The cells that lead to the job, outermost first.
  JobIds needs;                      // The jobs that this job and its callers need directly.
  bool callers_are_certain = true;   // False if a calling job is undecided.

  const workflow::Job& job() const { return *planned->job; }
  const std::string& file() const { return plan->source.workflow->file; }
  bool is_certain() const { return callers_are_certain && planned->outlook == Outlook::runs; }
  // Returns false if the cell's runner labels depend on jobs that have not run.
  bool knows_labels() const { return !planned->unknowns.hide(job().runs_on); }
  // The contexts that are known for one of the job's cells.
  expr::Scope scope_of(const Cell& cell) const;
};

// Each calling job is followed by the jobs that it calls, once for each of its cells.
std::vector<PlacedJob> all_jobs(const Plan& plan);

// Returns false if a matrix depends on jobs that have not run, or a called workflow could not be planned.
bool knows_all_cells(const Plan& plan);

// Fails if a key or value of the filter fits none of the known cells, or if no cell fits all of them.
Result<> check_selection(const Plan& plan, const MatrixFilter& filter);

// The jobs whose outputs the job's matrix and runner labels are made from.
JobIds awaited_for_cells(const PlannedJob& planned);

// Returns `ids` and all jobs that must run before them.
JobIds with_needed_jobs(const std::vector<PlacedJob>& jobs, JobIds ids);

}  // namespace wheelmill::plan
