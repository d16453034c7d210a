// The life of one stage of one step: its environment, condition, time limit and result.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

struct TaskResult {
  std::string name;
  store::Conclusion outcome = store::Conclusion::skipped;
  store::Conclusion conclusion = store::Conclusion::skipped;  // After `continue-on-error`.
  json::Object outputs;
  FailureContext scene;  // After a failure or a cancellation.
};

// Sets up the step's environment and contexts. `status` is that of the job, or of the composite action.
StepState begin_step(JobState& job, const Task& task);
Result<> evaluate_environment(StepState& state, store::Conclusion status);

TaskResult run_task(JobState& job, const Task& task, store::Conclusion status);

// Makes a failure the job's, unless it has already failed or been cancelled.
void count_for_job(JobState& job, const TaskResult& result);

}  // namespace wheelmill::run
