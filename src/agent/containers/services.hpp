// Starts a job's service containers and waits until they are healthy, so that the first step can use them.
#pragma once

#include "agent/containers/group.hpp"

namespace wheelmill::agent {

struct Services {
  std::string network;  // Empty when the job has no services.
  std::vector<Service> running;
  Strings host_options;  // Options that let another container reach the services by name.
};

Result<Services> start_services(const JobSpec& spec, ContainerGroup& group, const OutputSink& print,
                                const std::stop_token& stop);

// Prints the last lines of the service's log.
void show_service_log(const ContainerEngine& engine, const Service& service, const OutputSink& print);

}  // namespace wheelmill::agent
