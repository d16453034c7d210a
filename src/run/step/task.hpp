// Runs one task, which is one stage (pre, main or post) of one step.
//
// All kinds of step share this code for `env`, `if`, `timeout-minutes` and `continue-on-error`. Only the
// task's body differs.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

struct TaskResult {
  std::string name;
  store::Conclusion outcome = store::Conclusion::skipped;
  // The outcome after `continue-on-error` is applied.
  store::Conclusion conclusion = store::Conclusion::skipped;
  json::Object outputs;
  FailureContext failure_context;  // Set after a failure or a cancellation.
};

// These two functions set up the step's environment variables and contexts. `status` is the status of the
// job, or of the enclosing composite action.
StepState begin_step(JobState& job, const Task& task);
Result<> evaluate_environment(StepState& state, store::Conclusion status);

TaskResult run_task(JobState& job, const Task& task, store::Conclusion status);

// Marks the job as failed if this is its first failed step, and as cancelled if a cancellation has arrived.
void update_job_status(JobState& job, const TaskResult& result);

}  // namespace wheelmill::run
