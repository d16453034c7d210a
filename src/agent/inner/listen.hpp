// The agent's end of a tunnel: accepts connections inside the job, and relays them to the engine.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Returns when the engine drops `channel`.
Result<> listen_for_engine(const Listen& request, Channel& channel, const Connection& engine);

}  // namespace wheelmill::agent
