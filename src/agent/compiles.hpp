// The agent's only calls into the `compile` library. That library is Linux-only, so the agents for Windows
// and macOS link no_compiles.cpp instead of compiles.cpp.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

struct Layout;

// Adds the environment variables that send the job's compiler calls to the launcher.
void share_compiles(const JobSpec& spec, const Layout& layout, JobPlace& place);

// Returns the encoded reply to a ReadActivity request.
Result<std::string> read_compiles(const ReadActivity& request);

Result<int> launch_compiler(const Strings& arguments);

}  // namespace wheelmill::agent
