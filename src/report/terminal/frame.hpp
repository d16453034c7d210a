// One picture of a run that goes on: its grids, its running cells and its totals.
#pragma once

#include "report/model/forecast.hpp"
#include "report/terminal/board.hpp"

namespace wheelmill::report {

struct LiveState {
  Tally tally;
  std::vector<Board> boards;                           // Of the tally.
  std::map<store::JobNumber, std::string> last_lines;  // Of each cell's present step.
  Forecast forecast;
  Forecast::Time started;
  Forecast::Time now;
};

// Never wider or taller than the window.
Strings draw_frame(const LiveState& state, const Window& window);

}  // namespace wheelmill::report
