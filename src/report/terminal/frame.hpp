// Draws one frame of the live view: the grids, the running cells and the totals. Drawing only turns state
// into lines of text, so it can be tested without a terminal.
#pragma once

#include "report/model/forecast.hpp"
#include "report/terminal/board.hpp"

namespace wheelmill::report {

struct LiveState {
  Tally tally;
  std::vector<Board> boards;                           // Made from `tally`.
  std::map<store::JobNumber, std::string> last_lines;  // The last log line of each cell's current step.
  Forecast forecast;
  Forecast::Time started;
  Forecast::Time now;
};

// The result is never wider or taller than the window.
Strings draw_frame(const LiveState& state, const Window& window);

}  // namespace wheelmill::report
