// Narrows a run to the jobs and cells that the user asked for.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/cells.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

// The named jobs and all that they need, each after its needs. With no ids, every job.
Result<std::vector<const workflow::Job*>> select_jobs(const workflow::Workflow& workflow, const Strings& ids);

// The pairs of `--matrix K=V`. A key may reach into objects, as "gpu.sm" does. A cell must have one of the
// values given for each key; a key that no cell of a job has does not narrow that job.
using MatrixFilter = std::vector<std::pair<std::string, std::string>>;

// Takes the cells of one job. Those kept still have their first `strategy` context; there may be none.
std::vector<Cell> filter_cells(std::vector<Cell> cells, const MatrixFilter& filter);

// Whether the job has a matrix, or calls a workflow that may have one.
bool may_have_matrix(const workflow::Job& job);

// Takes the unfiltered cells of all jobs that run. A key or value that none of them has is an error, whose
// help names the `skipped` jobs, since the key may be in one of their matrices.
Result<> check_filter(const std::vector<Cell>& cells, const MatrixFilter& filter,
                      const Strings& skipped = {});

}  // namespace wheelmill::plan
