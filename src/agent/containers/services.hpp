// Starts a job's `services`, and waits until they are healthy.
#pragma once

#include "agent/containers/group.hpp"

namespace wheelmill::agent {

struct Services {
  std::string network;  // Empty when there are none.
  std::vector<Service> running;
  Strings host_options;  // They let another container call the services by name.
};

Result<Services> start_services(const JobSpec& spec, ContainerGroup& group, const Say& say,
                                const std::stop_token& stop);

// The end of what it printed.
void show_service_log(const ContainerEngine& engine, const Service& service, const Say& say);

}  // namespace wheelmill::agent
