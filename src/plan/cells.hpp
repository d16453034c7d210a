// Turns a job into its cells, one for each combination of its matrix.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

struct Cell {
  std::string name;      // As GitHub shows it: "build (3.12, cu128)".
  size_t index = 0;      // `strategy.job-index`.
  json::Value matrix;    // The `matrix` context; null for a job without one.
  json::Value strategy;  // The `strategy` context.
  Strings runs_on;       // Empty for a job that calls a workflow.
  std::string runner_group;
};

struct Expansion {
  bool fail_fast = true;
  size_t max_parallel = 1;  // The number of cells, unless the job sets it.
  std::vector<Cell> cells;  // At least one.
};

// Call it once the job's `if` has held. `scope` has `github`, `inputs`, `vars` and `needs`.
Result<Expansion> expand_job(const workflow::Job& job, const expr::Scope& scope);

// The same before the job's needs have run, for a strategy that does not use them. A name or label that does
// use them stays as written.
Result<Expansion> preview_job(const workflow::Job& job, const expr::Scope& scope);

// `scope` with the cell's `matrix` and `strategy`.
expr::Scope cell_scope(expr::Scope scope, const Cell& cell);

}  // namespace wheelmill::plan
