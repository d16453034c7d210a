// The current state of a run, accumulated from its events. The live view, the summary and the HTML report all
// use it, so that a running run and a stored run are shown in the same way.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "base/text.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::report {

struct Compiles {
  uint64_t compiled = 0;
  uint64_t reused = 0;
  uint64_t uncached = 0;
  // The original compile time of the cache hits, minus the time that the hits took.
  double seconds_saved = 0;
  uint64_t remote_hits = 0;  // Those of `reused` that were downloaded from the remote store.

  bool any() const { return compiled + reused + uncached > 0; }
};

struct JobTally {
  store::JobQueued cell;
  std::optional<std::chrono::steady_clock::time_point> started;
  std::string wait;  // The latest note about what the cell is waiting for.
  Strings steps;     // The steps that have started.
  std::chrono::steady_clock::time_point step_started;
  Strings failed_steps;
  std::optional<store::JobFinished> finished;
  Compiles compiles;
  std::vector<store::Annotation> annotations;  // The first 50 from its steps, as on GitHub.
  std::vector<store::TestsReported> tests;
  store::JobLoad load;

  // Returns the step that made the cell fail, or "" if there is none.
  std::string failed_step() const;
};

struct Cost {
  uint64_t count = 0;
  double seconds = 0;
};

struct Tally {
  store::RunStarted start;
  std::optional<store::RunFinished> end;
  // Set by the caller. The events cannot distinguish a running run from a killed one.
  bool is_running = false;
  std::vector<JobTally> jobs;  // Indexed by job number.
  Compiles compiles;
  // Compiles that another Python cannot share, by source file, and the reason for each file that has one.
  std::map<std::string, Cost> python_bound;
  StringMap python_uses;
  std::map<std::string, Cost> uncached;  // By reason.
  std::map<std::string, store::ArtifactStored> artifacts;
  std::map<std::pair<std::string, std::string>, store::Published> published;  // By release and name.
  std::map<std::string, std::vector<store::WheelFinding>> wheels;             // By name.
  std::vector<store::StepReplaced> replaced;
  Strings notes;
  store::WorkerLoad worker_load;
  std::vector<store::WorkerUsed> workers;

  void add(const store::Event& event);
  // True if the run was killed, or a cell failed or was cancelled.
  bool has_work_left() const;
  bool has_audit_errors() const;
};

// Returns the result of a run or a job. Without an end event, the result is "in_progress" while the run is
// running, and "cancelled" afterwards.
std::string_view state_of(const auto& end, bool is_running) {
  return end ? name_of(end->conclusion) : is_running ? "in_progress" : "cancelled";
}

}  // namespace wheelmill::report
