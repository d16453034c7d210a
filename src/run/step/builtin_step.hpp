// Runs a built-in action as a step.
#pragma once

#include "actions/builtins.hpp"
#include "run/step/state.hpp"

namespace wheelmill::run {

// Null when the action is not built in.
const actions::Builtin* builtin_for(const workflow::Uses& uses, const Options& options);
// The same, for the system that a job has got.
const actions::Builtin* builtin_for(const workflow::Uses& uses, const JobState& job);

// Its main or its post stage, as the step's task says.
Result<> run_builtin(StepState& step, const actions::Builtin& builtin, const workflow::UsesStep& call);

}  // namespace wheelmill::run
