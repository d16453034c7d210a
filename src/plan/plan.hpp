// What a run would do, as far as can be known before any job has run.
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
  runs,       // If the jobs before it succeed.
  skipped,    // It has no cells.
  undecided,  // It depends on what its needs give. It has cells if its matrix does not.
};

struct PlannedJob {
  const workflow::Job* job = nullptr;
  Outlook outlook = Outlook::runs;
  std::string reason;  // Unless it runs: "its condition is false: github.event_name == 'release'".
  std::vector<Cell> cells;
};

struct Selection {
  Strings jobs;
  MatrixFilter matrix;
};

struct Plan {
  std::vector<PlannedJob> jobs;  // The selected jobs, each after its needs.
};

// `scope` has `github`, `inputs` and `vars`. The plan points into the workflow.
Result<Plan> make_plan(const workflow::Workflow& workflow, const expr::Scope& scope,
                       const Selection& selection = {});

// Adds one need to the status that a job's `if` sees; start from the default Status. `result` is GitHub's
// word for how the need ended, and `seen_by_need` is the status that its own `if` saw: a failure or a skip
// reaches every later job, even past one that ran regardless. `cancelled` is the run's, for the caller to
// set.
expr::Status after_need(expr::Status status, std::string_view result, expr::Status seen_by_need);

}  // namespace wheelmill::plan
