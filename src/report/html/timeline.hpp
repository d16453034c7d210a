// Computes when each cell and step of a run waited and ran, and the run's critical path. It needs only the
// stored events, so it works for any past run. All times are in seconds since the run started.
#pragma once

#include "store/runs/history.hpp"

namespace wheelmill::report {

struct StepTimes {
  std::string name;
  double start = 0;
  double seconds = 0;
  std::optional<store::Conclusion> conclusion;  // Not set if the step has not ended.
};

struct CellTimes {
  double queued = 0;
  std::optional<double> start;  // Not set if the cell never got a machine in this run.
  double end = 0;
  std::vector<StepTimes> steps;  // In log order, including skipped steps.
};

struct Timeline {
  double seconds = 0;
  std::vector<CellTimes> cells;  // Indexed by job number.
  // The chain of cells that determined the run's duration. It ends with the cell that finished last. Before
  // each cell comes the one that it waited for longest, either through `needs` or for a free slot.
  std::vector<store::JobNumber> critical_path;
};

// Unfinished cells and steps are assumed to last until `last_seen_ms`, or until the last event if that is
// later.
Timeline make_timeline(const std::vector<store::PastEvent>& events, int64_t last_seen_ms = 0);

}  // namespace wheelmill::report
