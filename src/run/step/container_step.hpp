// Runs Docker actions and shows the logs of service containers.
//
// Both need podman or docker on the job's machine, so the engine writes a request to a file and runs the
// agent's `container-step` command on it.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// Runs one stage of a Docker action. `inputs` must already be in the step's environment variables.
Result<> run_container_step(StepState& state, const workflow::UsesStep& call,
                            const ActionDefinition& definition, const json::Object& inputs);

void show_service_logs(JobState& job);

}  // namespace wheelmill::run
