// Steps that the machine's podman or docker carries out: Docker actions, and the services' logs.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// One stage of a Docker action. `inputs` are already in the step's environment.
Result<> run_container_step(StepState& state, const workflow::UsesStep& call, const Definition& definition,
                            const json::Object& inputs);

void show_service_logs(JobState& job);

}  // namespace wheelmill::run
