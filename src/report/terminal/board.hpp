// Draws the cells of a run's jobs, with as much detail as there is room for.
#pragma once

#include "report/model/tally.hpp"
#include "report/terminal/canvas.hpp"
#include "report/terminal/grid.hpp"

namespace wheelmill::report {

// A job's cells, and the ways to lay them out. It changes only when a cell is queued.
struct Board {
  JobCells job;
  std::vector<Grid> grids;  // The widest first.
};

std::vector<Board> make_boards(const Tally& tally);

struct Window {
  size_t width = 80;
  size_t height = 24;
  Style style;
};

// At most the window's height. A line with a long name may be wider than it.
Lines draw_boards(const std::vector<Board>& boards, const Tally& tally,
                  std::chrono::steady_clock::time_point now, const Window& window);

// "0:07", "12:34", "1:02:03".
std::string format_clock(double seconds);

}  // namespace wheelmill::report
