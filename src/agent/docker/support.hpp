// Says which docker calls a job may make. `plan` uses this too, to list the refused calls before a run.
#pragma once

#include "agent/containers/options.hpp"

namespace wheelmill::agent {

// Returns the error that a job would get for this subcommand. `words` starts with the program.
Result<> check_docker_subcommand(const Strings& words);

// The error for a call that needs --allow-docker. `what` names the call, or its option.
Failure refuse_docker_call(std::string_view what);

// Whether a job's `docker run` handles the option itself, so that the container policy need not see it.
bool is_always_accepted(const ContainerOption& option);

}  // namespace wheelmill::agent
