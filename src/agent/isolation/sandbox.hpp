// Runs a job in a bubblewrap sandbox, so that a workflow cannot change the machine or read the user's files.
//
// The agent creates the mounts itself. bubblewrap only creates the other namespaces and drops privileges,
// because its own overlay support is recent, takes no mount options and has no fallback.
#pragma once

#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// The agent's own directory inside a sandbox.
inline constexpr std::string_view sandbox_agent_directory = "/run/wheelmill";

// Moves this process into a mount namespace that holds the job's root tree. Returns the command that starts
// the inner agent there.
Result<Command> prepare_sandbox(const JobSpec& spec, const JobResources& resources);

}  // namespace wheelmill::agent
