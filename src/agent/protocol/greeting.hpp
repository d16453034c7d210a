// The agent's side of the handshake. Before channels are in use, the agent reads the JobSpec from standard
// input and reports progress on standard output. See protocol.hpp.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

Result<JobSpec> read_spec();
void tell(Progress::Kind kind, std::string_view text, bool is_root = false);
// Sends the last message of the handshake.
Result<> tell_place(const JobPlace& place);

}  // namespace wheelmill::agent
