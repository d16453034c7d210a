// Lets the real actions/checkout find the run's own repository. It would fetch from github.com, but the run's
// commit may exist only on this machine.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// Returns true if the step runs actions/checkout, or a fork of it, for the run's own repository.
bool checks_out_own_repository(const StepState& step, const workflow::Uses& uses, const json::Object& inputs);

// Runs the action so that it fetches from the forge, and makes later steps fetch `origin` from there too.
Result<> run_real_checkout(StepState& step, agent::Execute action, const json::Object& inputs);

}  // namespace wheelmill::run
