// A job on a host that the system's ssh reaches. One connection brings the agent there and then carries its
// stream.
#pragma once

#include "backend/transport.hpp"

namespace wheelmill::backend {

std::unique_ptr<Transport> ssh_transport(const SshSettings& settings);

}  // namespace wheelmill::backend
