// A run as it stands, added up from its events.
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
  double seconds_saved = 0;  // What the reused ones first took, less what reusing them took.

  bool any() const { return compiled + reused + uncached > 0; }
};

struct JobTally {
  store::JobQueued cell;
  std::optional<std::chrono::steady_clock::time_point> started;
  std::string wait;  // The latest note on what it waits for.
  Strings steps;     // Those that have started.
  std::chrono::steady_clock::time_point step_started;
  Strings failed_steps;
  std::optional<store::JobFinished> finished;
  Compiles compiles;
  std::vector<store::Annotation> annotations;  // Its steps' first 50, as on GitHub.
  std::vector<store::TestsReported> tests;
  store::JobLoad load;

  // The step whose failure became the cell's; empty if there is none.
  std::string failed_step() const;
};

struct Cost {
  uint64_t count = 0;
  double seconds = 0;
};

struct Tally {
  store::RunStarted start;
  std::optional<store::RunFinished> end;
  bool is_running = false;     // The events cannot tell that of a run without an end.
  std::vector<JobTally> jobs;  // By number.
  Compiles compiles;
  std::map<std::string, Cost> python_bound;  // By source: compiled files that read Python.h.
  std::map<std::string, Cost> uncached;      // By reason.
  std::map<std::string, store::ArtifactStored> artifacts;
  std::map<std::pair<std::string, std::string>, store::Published> published;  // By release and name.
  std::map<std::string, std::vector<store::WheelFinding>> wheels;             // By name.
  std::vector<store::StepReplaced> replaced;
  Strings notes;

  void add(const store::Event& event);
  // Whether it was killed, or a cell failed or was cancelled.
  bool has_work_left() const;
  bool has_audit_errors() const;
};

// The result of a run or a job. Without an end it is "in_progress", or "cancelled" once nothing runs it.
std::string_view state_of(const auto& end, bool is_running) {
  return end ? name_of(end->conclusion) : is_running ? "in_progress" : "cancelled";
}

}  // namespace wheelmill::report
