// Predicts which jobs and cells a run would start, without running anything. Some jobs depend on the results
// of earlier jobs, so a job's prediction can be "undecided". The plan is a tree, because each cell of a job
// that calls a workflow has a plan of its own.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "plan/cells.hpp"
#include "plan/select.hpp"
#include "plan/unknowns.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

enum class Outlook {
  runs,       // The job runs if the jobs before it succeed.
  skipped,    // The job does not run, and has no cells.
  undecided,  // The results of needed jobs decide. The cells are listed unless the matrix uses those results.
};

struct Call;

struct PlannedJob {
  const workflow::Job* job = nullptr;
  Outlook outlook = Outlook::runs;
  // Why the job is skipped or undecided: "its condition is false: github.event_name == 'release'".
  std::string reason;
  std::vector<Cell> cells;
  std::vector<Cell> unfiltered_cells;  // All cells of the job. Set only if the selection has a matrix filter.
  std::vector<Cell> left_out;          // The cells that `Selection::why_left_out` rejects.
  // For a job that calls a workflow, the call of each cell. They are kept if the job is skipped because none
  // of the called jobs would run.
  std::vector<Call> calls;
  json::Value needs;  // The known part of the `needs` context.
  Unknowns unknowns;
};

// A called workflow, and the repository that it came from.
struct Callee {
  const workflow::Workflow* workflow = nullptr;
  std::string repository;  // Empty for the repository that is being built.
  std::string ref;
};

struct Plan {
  Callee source;
  expr::Scope scope;             // Has `github`, `vars`, and the inputs that are known.
  json::Value secrets;           // The `secrets` context, as far as it is known.
  std::vector<PlannedJob> jobs;  // The selected jobs. Each comes after the jobs that it needs.
};

struct Call {
  Cell cell;
  Result<Plan> plan;
  bool is_read = false;  // False if the called workflow could not be read, or is invalid.
};

struct Selection {
  Strings jobs;
  MatrixFilter matrix;
  // If set, a cell is left out of the run when this returns a reason.
  std::function<std::string(const Cell&)> why_left_out;
};

// The `result` and `outputs` of jobs that have run. A key is a job's id, with the index of each calling cell:
// "build[2]/list".
using JobResults = std::map<std::string, json::Value>;

// What the planner cannot find out by itself.
struct Surroundings {
  // Reads the workflow that a job of `caller` calls. If it is not set, calls are not followed.
  std::function<Result<Callee>(const Callee& caller, const workflow::Job& job)> find_callee;
  JobResults results;
  json::Value secrets;
};

// `scope` must have `github`, `inputs` and `vars`. The plan points into `workflow` and the called workflows.
// A matrix filter that fits no cell is an error, unless some cells are still unknown.
Result<Plan> make_plan(const workflow::Workflow& workflow, const expr::Scope& scope,
                       const Selection& selection = {}, const Surroundings& surroundings = {});
// Like `make_plan`, but does not check the matrix filter.
Result<Plan> predict(const workflow::Workflow& workflow, const expr::Scope& scope, const Selection& selection,
                     const Surroundings& surroundings);

// Computes the status that a job's `if` sees. Start with a default Status, and call this once for each needed
// job. `result` is that job's result in GitHub's terms, such as "failure". `seen_by_need` is the status that
// the needed job's own `if` saw. It is required because a failure or skip affects every later job, even when
// a job in between ran anyway. The caller must set `cancelled`, which belongs to the whole run.
expr::Status after_need(expr::Status status, std::string_view result, expr::Status seen_by_need);

}  // namespace wheelmill::plan
