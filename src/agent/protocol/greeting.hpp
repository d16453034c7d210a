// The agent's side of what precedes the channels, on its standard streams.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

Result<JobSpec> read_spec();
void tell(Progress::Kind kind, std::string_view text);
// The last word before the channels.
Result<> tell_place(const JobPlace& place);

}  // namespace wheelmill::agent
