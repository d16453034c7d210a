// Runs a job in a container. One agent stays in the container for all steps, because a `podman exec` for each
// step would cost 0.3 s.
#pragma once

#include "agent/containers/services.hpp"
#include "agent/isolation/place.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// Whether the job uses the machine's network. Like a sandbox, a container does so unless it needs a network
// of its own.
bool uses_host_network(const JobSpec& spec);

// Adds the options that give a container exactly these GPUs.
void add_gpu_options(const ContainerEngine& engine, const std::vector<Gpu>& gpus, Strings& options);

// Creates the container, and returns the command that starts the inner agent in it.
Result<Command> prepare_container(const JobSpec& spec, const JobResources& resources,
                                  const Services& services, ContainerGroup& group, const OutputSink& print,
                                  const std::stop_token& stop);

}  // namespace wheelmill::agent
