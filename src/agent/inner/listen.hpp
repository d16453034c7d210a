// The agent's end of a tunnel. A job may have no network route to the engine, so the agent accepts
// connections inside the job and relays them over its stream.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Returns when the engine destroys its end of `channel`.
Result<> listen_for_engine(const Listen& request, Channel& channel, const Connection& engine);

}  // namespace wheelmill::agent
