// A job in a bubblewrap sandbox.
//
// The agent makes the mounts itself and leaves bubblewrap the other namespaces and the dropping of
// privileges: bubblewrap's own overlays are recent, take no options, and cannot fall back.
#pragma once

#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// The agent's own directory inside a sandbox.
inline constexpr std::string_view sandbox_agent_directory = "/run/wheelmill";

// Moves this process into a mount namespace that holds the job's tree, and returns the command that starts
// the inner agent in it.
Result<Command> prepare_sandbox(const JobSpec& spec, const Surroundings& around);

}  // namespace wheelmill::agent
