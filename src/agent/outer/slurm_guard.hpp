// Runs srun, and cancels the Slurm job when the engine disconnects. A queued job has no agent yet, so it
// cannot notice the disconnection by itself.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// Runs `command` with this process's standard streams, and returns its exit status.
Result<int> guard_slurm_job(const std::string& job_name, const Strings& command);

}  // namespace wheelmill::agent
