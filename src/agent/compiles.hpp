// All that the agent asks of the `compile` library, which only Linux has.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

struct Layout;

// Gives `place` what sends its compiler calls to the launcher.
void share_compiles(const JobSpec& spec, const Layout& layout, JobPlace& place);

// The encoded reply.
Result<std::string> read_compiles(const ReadActivity& request);

Result<int> launch_compiler(const Strings& arguments);

}  // namespace wheelmill::agent
