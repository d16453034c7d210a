// Runs one program for the engine: streams its output, and ends it when asked.
#pragma once

#include "agent/protocol.hpp"
#include "agent/stream.hpp"

namespace wheelmill::agent {

Result<Exit> execute(const Execute& request, Channel& channel);

// Sends the process's output until it has ended, and returns its status. Stops it when the channel asks.
Result<int> forward_until_end(int process, Fd output, Channel& channel);

}  // namespace wheelmill::agent
