// Runs a planned workflow to its end.
#pragma once

#include <stop_token>

#include "actions/step.hpp"
#include "backend/container_policy.hpp"
#include "backend/runners.hpp"
#include "plan/plan.hpp"
#include "run/prepare/callees.hpp"
#include "run/schedule/kept_cells.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::run {

struct Options {
  backend::Runners runners;
  backend::ContainerPolicy containers;
  std::string agent_program;
  agent::JobSpec job_spec;
  size_t parallel_jobs = 1;
  StringMap secrets;
  StringMap environment;  // Lies beneath the workflow's own `env`.
  plan::Selection selection;
  bool builtins = true;          // Otherwise the real actions run.
  StringMap aliases;             // A fork, in lower case, to the built-in action that stands in for it.
  std::string groups_directory;  // For this repository's concurrency groups.
};

// What a step that failed had around it. Stored in its job's directory.
struct FailureContext {
  StringMap environment;
  std::string directory;

  static auto fields(auto& self) { return std::tie(self.environment, self.directory); }
};

// A job that waits after its first failure.
struct Pause {
  store::JobNumber job = 0;
  std::string step;
  const FailureContext& scene;
  agent::Client& client;
  std::stop_token stop;
};

struct Interruption {
  std::stop_token
      cancel;             // As GitHub cancels: running steps are interrupted, and `always()` steps still run.
  std::stop_token abort;  // Kills every job at once.
};

struct Request {
  const workflow::Workflow& workflow;
  const plan::Plan& plan;
  expr::Scope scope;  // With `github`, `inputs` and `vars`.
  const Options& options;
  const actions::Services& services;
  Callees& callees;
  Interruption interruption;
  KeptCells kept;
  std::function<bool(const Pause&)> on_failure;  // If set, says whether to run the step again.
};

// The events of jobs reach `sink` one at a time, from several threads. RunStarted and RunFinished are the
// caller's. An error means that no job could start.
Result<store::Conclusion> run_workflow(const Request& request, const store::EventSink& sink);

}  // namespace wheelmill::run
