// What the outer agent does between making a job's directory and removing it: it gets the job its GPUs,
// services and isolation, starts the inner agent, and ends all of that when the inner agent ends.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// Returns the inner agent's status.
Result<int> host_job(const JobSpec& spec, const std::string& directory);

}  // namespace wheelmill::agent
