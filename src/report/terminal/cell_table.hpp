// Formats the table of cells in a run's summary. On a terminal, a large matrix is shortened, so that the rest
// of the summary stays visible.
#pragma once

#include "report/terminal/board.hpp"

namespace wheelmill::report {

// Returns one row for each cell. With a `window`, the rows fit its width, and a run with many cells is shown
// as grids, followed by one row for each distinct failure.
std::string format_cells(const Tally& tally, const std::optional<Window>& window);

}  // namespace wheelmill::report
