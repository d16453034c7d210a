// Decides what `rerun --failed` keeps from the run that it resumes.
//
// A run records a kept cell only when that cell's turn comes. So a resumed run that was killed or cancelled
// may lack cells that had succeeded before it. Those are taken from the runs that it resumed.
#pragma once

#include "app/runs/past_run.hpp"
#include "run/schedule/kept_cells.hpp"

namespace wheelmill::app {

struct Resumption {
  run::KeptCells cells;
  store::KeptWork work;  // The caller must fill in `work.run`.
};

Resumption find_resumption(const OpenRun& run);

}  // namespace wheelmill::app
