// Counts what a pool has done, and records when each task ran, for the summary and the report.
#pragma once

#include <map>

#include "base/text.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::pool {

struct Usage {
  bool has_queued = false;
  uint64_t worker_phases = 0;
  uint64_t local_phases = 0;
  uint64_t repeated_phases = 0;  // Those that a lost worker had begun.
  uint64_t worker_milliseconds = 0;
  uint64_t workers = 0;  // Those that became ready.
  uint64_t tool_bytes = 0;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
  std::map<std::string, uint64_t> kept_local;  // By the reason why a phase cannot move.
};

// Returns the lines for the summary.
Strings describe_usage(const Usage& usage);

// One lane of the report's timeline. Times are in seconds since the pool started.
struct Lane {
  double requested = 0;
  store::WorkerUsed used;

  void add_task(const std::string& title, double start, double end, bool is_finished) {
    used.tasks.push_back({title, start - requested, end - start, is_finished});
  }
};

}  // namespace wheelmill::pool
