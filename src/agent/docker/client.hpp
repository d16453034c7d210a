// The `docker` and `podman` on a job's PATH. messages.hpp describes how they work.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// Runs inside the job, and returns the call's exit status. `arguments` starts with the program's name.
Result<int> forward_docker_call(const Strings& arguments);

}  // namespace wheelmill::agent
