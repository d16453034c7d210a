// Runs a built-in action as a step. It implements actions::Step, so that the actions do not depend on this
// library.
#pragma once

#include "actions/builtins.hpp"
#include "run/step/state.hpp"

namespace wheelmill::run {

// Returns null if the action is not built in.
const actions::Builtin* builtin_for(const workflow::Uses& uses, const Options& options);
// Also returns null if the built-in action does not support the job's operating system.
const actions::Builtin* builtin_for(const workflow::Uses& uses, const JobState& job);

// Runs the action's main or post stage, as the step's task says.
Result<> run_builtin(StepState& step, const actions::Builtin& builtin, const workflow::UsesStep& call);

}  // namespace wheelmill::run
