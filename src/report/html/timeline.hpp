// When a run's cells and steps waited and worked, in seconds since it started, and its critical path.
#pragma once

#include "store/runs/history.hpp"

namespace wheelmill::report {

struct StepTimes {
  std::string name;
  double start = 0;
  double seconds = 0;
  std::optional<store::Conclusion> conclusion;  // None if it has not ended.
};

struct CellTimes {
  double queued = 0;
  std::optional<double> start;  // None if it never got a machine in this run.
  double end = 0;
  std::vector<StepTimes> steps;  // In the order of the log, with the skipped ones.
};

struct Timeline {
  double seconds = 0;
  std::vector<CellTimes> cells;  // By number.
  // Ends with the cell that ended last. Each is preceded by the one that it waited for longest: because it
  // needs it, or for its turn.
  std::vector<store::JobNumber> critical_path;
};

// What has not ended is taken to last until `last_seen_ms`, or the last event if that is later.
Timeline make_timeline(const std::vector<store::PastEvent>& events, int64_t last_seen_ms = 0);

}  // namespace wheelmill::report
