// Runs one program for the engine: streams its output, and ends it when asked.
#pragma once

#include "agent/protocol.hpp"
#include "agent/stream.hpp"

namespace wheelmill::agent {

Result<Exit> execute(const Execute& request, Channel& channel);

}  // namespace wheelmill::agent
