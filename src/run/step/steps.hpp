// Runs a list of steps in order, and fills its frame's `steps` context.
#pragma once

#include "run/step/task.hpp"

namespace wheelmill::run {

// The main stage of a `run` or `uses` step.
Task main_task(std::shared_ptr<Frame> frame, const workflow::Step& step);

// The job's own steps, with the pre and post steps of their actions. The result is the job's status.
void run_job_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                   const std::vector<workflow::Step>& steps);

// A composite action's. An error names the step that failed.
Result<> run_composite_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                             const std::vector<workflow::Step>& steps);

}  // namespace wheelmill::run
