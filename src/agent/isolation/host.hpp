// A job without isolation: it has a fresh home and workspace, and otherwise runs as the user.
#pragma once

#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// Prepares this process and `directory`, and returns the command that starts the inner agent.
Result<Command> prepare_host(const JobSpec& spec, const Surroundings& around);

Result<Layout> host_layout(const JobSpec& spec, const Surroundings& around);

}  // namespace wheelmill::agent
