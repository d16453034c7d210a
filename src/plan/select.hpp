// Limits a run to the jobs and cells that the user selected. Cells are filtered after expansion, so a
// selected cell has the same contexts as in a full run.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/cells.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

// Returns the named jobs and every job that they need, in dependency order. If `ids` is empty, returns all
// jobs.
Result<std::vector<const workflow::Job*>> select_jobs(const workflow::Workflow& workflow, const Strings& ids);

// The pairs from `--matrix K=V`. A key may be a path into an object, such as "gpu.sm". For each key, a cell
// must have one of the given values. A key that none of a job's cells has does not filter that job.
using MatrixFilter = std::vector<std::pair<std::string, std::string>>;

// Filters the cells of one job; the result may be empty. The remaining cells keep their original `strategy`
// context.
std::vector<Cell> filter_cells(std::vector<Cell> cells, const MatrixFilter& filter);

// Returns true if the cell has one of the filter's keys, with any value.
bool has_key_of(const Cell& cell, const MatrixFilter& filter);

// Returns true if the job has a matrix, or calls a workflow that may have one.
bool may_have_matrix(const workflow::Job& job);

// Fails if the filter has a key or value that no cell has. `cells` must hold the unfiltered cells of all jobs
// that run. The error's help names the `skipped` jobs, because the key may belong to one of their matrices.
Result<> check_filter(const std::vector<Cell>& cells, const MatrixFilter& filter,
                      const Strings& skipped = {});

}  // namespace wheelmill::plan
