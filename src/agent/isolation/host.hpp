// The host back end, for machines where a sandbox is not possible or not wanted. The job gets a fresh home
// and workspace, but is not isolated and has all of the user's permissions.
#pragma once

#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// Prepares this process and the job's directory, and returns the command that starts the inner agent.
Result<Command> prepare_host(const JobSpec& spec, const JobResources& resources);

Result<Layout> host_layout(const JobSpec& spec, const JobResources& resources);

}  // namespace wheelmill::agent
