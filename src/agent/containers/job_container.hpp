// A job in a container. One agent stays in it for all the steps, since each `exec` would cost 0.3 s.
#pragma once

#include "agent/containers/services.hpp"
#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// A container too has it, as a sandbox has, unless it needs one of its own.
bool has_machines_network(const JobSpec& spec);

// Makes the container, and returns the command that starts the inner agent in it.
Result<Command> prepare_container(const JobSpec& spec, const Surroundings& around, const Services& services,
                                  ContainerGroup& group, const Say& say, const std::stop_token& stop);

}  // namespace wheelmill::agent
