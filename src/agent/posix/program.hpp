// Supervises a job's process on a POSIX system. Steps and interactive shells share this code.
#pragma once

#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Streams the process's output until it exits, and returns its exit status. Stops the process when the engine
// requests that on the channel.
Result<int> forward_until_end(int process, Fd output, Channel& channel);

}  // namespace wheelmill::agent
