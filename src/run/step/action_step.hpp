// Runs `uses` steps: built-in, JavaScript, Docker and composite actions, with their pre and post stages.
//
// As on GitHub, remote actions are fetched before the first step, because their pre stages must run first.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// Call this before the job's steps. It fetches every action that is not local, and then runs their pre
// stages. An error means that an action cannot be fetched or cannot run here.
Result<> prepare_actions(JobState& job, const std::shared_ptr<Frame>& frame,
                         const std::vector<workflow::Step>& steps);

Result<> run_action(StepState& state, const workflow::UsesStep& call);

}  // namespace wheelmill::run
