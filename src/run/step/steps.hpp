// Runs a list of steps in order, and records their results in the `steps` context.
//
// Jobs and composite actions have separate functions, because only a job has background steps and post
// stages.
#pragma once

#include "run/step/task.hpp"

namespace wheelmill::run {

// Returns the task for the main stage of a `run` or `uses` step.
Task main_task(std::shared_ptr<Frame> frame, const workflow::Step& step);

// Runs the job's steps, and then the post stages of their actions. The result is left in `job.status`.
void run_job_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                   const std::vector<workflow::Step>& steps);

// Runs the steps of a composite action. An error names the step that failed.
Result<> run_composite_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                             const std::vector<workflow::Step>& steps);

}  // namespace wheelmill::run
