// Runs srun, and cancels its job when the engine goes away, since a job that is still queued cannot notice.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// `command` gets this process's streams. Returns its status.
Result<int> guard_slurm_job(const std::string& job_name, const Strings& command);

}  // namespace wheelmill::agent
