// Runs a job on a remote host through the system's ssh. One connection uploads the agent and then carries its
// stream, so wheelmill does not have to be installed on the host.
#pragma once

#include "backend/transport.hpp"

namespace wheelmill::backend {

std::unique_ptr<Transport> ssh_transport(const SshSettings& settings);

}  // namespace wheelmill::backend
