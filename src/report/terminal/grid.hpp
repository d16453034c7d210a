// Lays a job's cells out in rows and columns, by their matrix values.
#pragma once

#include <optional>

#include "store/runs/events.hpp"

namespace wheelmill::report {

// The cells of one job, from all calls of its workflow.
struct JobCells {
  std::string id;
  std::vector<store::JobNumber> cells;  // In the order of the matrices.
  std::vector<json::Value> matrices;    // Of each cell, with its callers' values first.
};

// In the order in which the jobs first appear.
std::vector<JobCells> group_by_job(const std::vector<const store::JobQueued*>& cells);

// The rows, or the columns. Without axes there is one, whose label is empty.
struct GridSide {
  Strings axes;
  std::vector<Strings> labels;  // Of each row or column: its value on each axis, empty where it has none.
};

// Names and labels are the user's text, and may hold anything.
struct Grid {
  GridSide rows;
  GridSide columns;
  std::vector<std::vector<std::optional<size_t>>> places;  // By row and column: an index into `matrices`.
};

// Every cell gets one place. An axis that tells no cells apart is left out, and cells that are alike are
// numbered on an axis "#". The grid is as low as `most_columns` allows, without being mostly holes.
Grid lay_out(const std::vector<json::Value>& matrices, size_t most_columns = 16);

}  // namespace wheelmill::report
