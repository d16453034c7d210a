// The summary's account of each cell.
#pragma once

#include "report/terminal/board.hpp"

namespace wheelmill::report {

// A row for each cell. In a window the rows keep within its width, and many cells become their grids and the
// row of the first to fail in each way.
std::string format_cells(const Tally& tally, const std::optional<Window>& window);

}  // namespace wheelmill::report
