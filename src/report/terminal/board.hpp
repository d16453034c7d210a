// Draws the status grids of a run's jobs. A matrix can have hundreds of cells, so each job has several
// layouts, and the most detailed one that fits the terminal is used.
#pragma once

#include "report/model/tally.hpp"
#include "report/terminal/canvas.hpp"
#include "report/terminal/grid.hpp"

namespace wheelmill::report {

// A job's cells and their possible layouts. A board changes only when a cell is queued.
struct Board {
  JobCells job;
  std::vector<Grid> grids;  // The widest layout comes first.
};

std::vector<Board> make_boards(const Tally& tally);

struct Window {
  size_t width = 80;
  size_t height = 24;
  Style style;
};

// The result never exceeds the window's height. A line with a long name may exceed its width.
Lines draw_boards(const std::vector<Board>& boards, const Tally& tally,
                  std::chrono::steady_clock::time_point now, const Window& window);

// Returns text such as "0:07", "12:34" or "1:02:03".
std::string format_clock(double seconds);

}  // namespace wheelmill::report
