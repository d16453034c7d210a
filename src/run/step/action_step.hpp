// `uses` steps: built-in, JavaScript and composite actions, with their pre and post steps.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// What precedes a job's steps: brings in every action that is not local, and then runs their pre steps. An
// error means that an action cannot be had or cannot run here.
Result<> prepare_actions(JobState& job, const std::shared_ptr<Frame>& frame,
                         const std::vector<workflow::Step>& steps);

Result<> run_action(StepState& state, const workflow::UsesStep& call);

}  // namespace wheelmill::run
