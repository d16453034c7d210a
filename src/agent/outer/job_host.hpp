// Runs one job in a directory that already exists. Acquires the job's GPUs, starts its services, isolates it
// and starts the inner agent. Releases all of these when the inner agent exits.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// Returns the inner agent's exit status.
Result<int> host_job(const JobSpec& spec, const std::string& directory);

}  // namespace wheelmill::agent
