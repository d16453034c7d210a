// Runs a planned workflow to its end.
#pragma once

#include <stop_token>

#include "actions/step.hpp"
#include "plan/plan.hpp"
#include "run/job/job_session.hpp"
#include "run/options.hpp"
#include "run/pause.hpp"
#include "run/prepare/callees.hpp"
#include "run/schedule/kept_cells.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::run {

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
  SessionFactory make_session = make_agent_session;
};

// The events of jobs reach `sink` one at a time, from several threads. RunStarted and RunFinished are the
// caller's. An error means that no job could start.
Result<store::Conclusion> run_workflow(const Request& request, const store::EventSink& sink);

}  // namespace wheelmill::run
