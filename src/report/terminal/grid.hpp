// Arranges a job's cells in rows and columns by their matrix values. A matrix can have any number of axes,
// and gaps, so several arrangements are compared. The terminal and the HTML report share this code.
#pragma once

#include <optional>

#include "store/runs/events.hpp"

namespace wheelmill::report {

// The cells of one job. For a reusable workflow, this includes the cells from all calls.
struct JobCells {
  std::string id;
  std::vector<store::JobNumber> cells;  // In matrix order.
  std::vector<json::Value> matrices;    // Each cell's matrix values, with its callers' values first.
};

// Returns the jobs in the order of their first appearance.
std::vector<JobCells> group_by_job(const std::vector<const store::JobQueued*>& cells);

// The rows or the columns of a grid. A side without axes has one row or column, with an empty label.
struct GridSide {
  Strings axes;
  std::vector<Strings> labels;  // For each row or column, its value on each axis, or "" if it has none.
};

// Axis names and labels come from the workflow, and may contain any characters.
struct Grid {
  GridSide rows;
  GridSide columns;
  // `places[row][column]` is an index into `matrices`.
  std::vector<std::vector<std::optional<size_t>>> places;
};

// Gives every cell one place. An axis that does not distinguish any cells is left out, and identical cells
// are numbered on an extra axis "#". The grid has as few rows as `max_columns` allows, without being mostly
// empty.
Grid lay_out(const std::vector<json::Value>& matrices, size_t max_columns = 16);

}  // namespace wheelmill::report
