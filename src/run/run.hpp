// The entry point of the `run` library: runs a planned workflow to its end.
//
// Each job and each running cell has its own thread, so the code for jobs, steps and actions is plain
// blocking code. Stop tokens carry cancellations and time limits. The library prints nothing and writes no
// history: it reports everything as events. To read further, follow schedule/graph.cpp, schedule/matrix.cpp,
// job/job.cpp and step/task.cpp.
#pragma once

#include <stop_token>

#include "actions/step.hpp"
#include "plan/plan.hpp"
#include "run/job/job_remote_cache.hpp"
#include "run/job/job_session.hpp"
#include "run/options.hpp"
#include "run/pause.hpp"
#include "run/prepare/callees.hpp"
#include "run/schedule/kept_cells.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::run {

struct Interruption {
  std::stop_token
      cancel;  // Cancels as GitHub does: running steps are interrupted, and `always()` steps still run.
  std::stop_token abort;  // Kills every job at once.
};

struct Request {
  const workflow::Workflow& workflow;
  const plan::Plan& plan;
  expr::Scope scope;  // Has the `github`, `inputs` and `vars` contexts.
  const Options& options;
  const actions::Services& services;
  Callees& callees;
  Interruption interruption;
  KeptCells kept;
  // If not empty, only these jobs run, even inside a called workflow. They must include the jobs that they
  // need.
  plan::JobIds only_jobs;
  // If set, it gets the result of each job that succeeded or was skipped, when the run ends.
  plan::JobResults* results = nullptr;
  // If set, it is called when a job's first step failure occurs. It returns true to run the step again.
  std::function<bool(const Pause&)> on_failure;
  SessionFactory make_session = make_agent_session;
  RemoteAccess remote;
};

// `sink` is called from several threads, but with one event at a time. The caller emits RunStarted and
// RunFinished itself. An error means that no job could start, except those that compute a matrix.
Result<store::Conclusion> run_workflow(const Request& request, const store::EventSink& sink);

}  // namespace wheelmill::run
