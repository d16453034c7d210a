// Expands a job into cells. A cell is one run of the job, for one combination of its matrix values. `plan`
// and `run` share this code, so the plan shows the same cells that a run starts.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "plan/unknowns.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

struct Cell {
  std::string name;      // The name that GitHub shows, such as "build (3.12, cu128)".
  size_t index = 0;      // `strategy.job-index`.
  json::Value matrix;    // The `matrix` context. Null if the job has no matrix.
  json::Value strategy;  // The `strategy` context.
  Strings runs_on;       // Runner labels. Empty for a job that calls a workflow.
  std::string runner_group;
};

struct Expansion {
  bool fail_fast = true;
  size_t max_parallel = 1;  // Defaults to the number of cells.
  std::vector<Cell> cells;  // Never empty.
};

// Call this after the job's `if` has evaluated to true. `scope` must have `github`, `inputs`, `vars` and
// `needs`.
Result<Expansion> expand_job(const workflow::Job& job, const expr::Scope& scope);

// Like expand_job, but for use before the needed jobs have run. The strategy must not use the `needs`
// context. A name or runner label that uses `needs` is returned unevaluated.
Result<Expansion> preview_job(const workflow::Job& job, const expr::Scope& scope);
// The same, if only some of the `needs` and `inputs` are unknown.
Result<Expansion> preview_job(const workflow::Job& job, const expr::Scope& scope, const Unknowns& unknowns);

// Returns `scope` with the cell's `matrix` and `strategy` contexts added.
expr::Scope cell_scope(expr::Scope scope, const Cell& cell);

}  // namespace wheelmill::plan
