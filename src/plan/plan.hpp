// Predicts which jobs and cells a run would start, without running anything. Some jobs depend on the results
// of earlier jobs, so a job's prediction can be "undecided".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "plan/cells.hpp"
#include "plan/select.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

enum class Outlook {
  runs,       // The job runs if the jobs before it succeed.
  skipped,    // The job does not run, and has no cells.
  undecided,  // The results of needed jobs decide. The cells are listed unless the matrix uses those results.
};

struct PlannedJob {
  const workflow::Job* job = nullptr;
  Outlook outlook = Outlook::runs;
  // Why the job is skipped or undecided: "its condition is false: github.event_name == 'release'".
  std::string reason;
  std::vector<Cell> cells;
};

struct Selection {
  Strings jobs;
  MatrixFilter matrix;
};

struct Plan {
  std::vector<PlannedJob> jobs;  // The selected jobs. Each comes after the jobs that it needs.
};

// `scope` must have `github`, `inputs` and `vars`. The plan points into `workflow`.
Result<Plan> make_plan(const workflow::Workflow& workflow, const expr::Scope& scope,
                       const Selection& selection = {});

// Computes the status that a job's `if` sees. Start with a default Status, and call this once for each needed
// job. `result` is that job's result in GitHub's terms, such as "failure". `seen_by_need` is the status that
// the needed job's own `if` saw. It is required because a failure or skip affects every later job, even when
// a job in between ran anyway. The caller must set `cancelled`, which belongs to the whole run.
expr::Status after_need(expr::Status status, std::string_view result, expr::Status seen_by_need);

}  // namespace wheelmill::plan
