// Watches over a program of a job on a POSIX system.
#pragma once

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Sends the process's output until it has ended, and returns its status. Stops it when the channel asks.
Result<int> forward_until_end(int process, Fd output, Channel& channel);

}  // namespace wheelmill::agent
