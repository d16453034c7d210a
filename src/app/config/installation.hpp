// Where the parts of this installation lie.
#pragma once

#include <string>

#include "base/error.hpp"

namespace wheelmill::app {

// The directory of the agent and the preloaded library. It is found from the engine's real path, so a link to
// the engine, as pipx makes, may lie anywhere.
Result<std::string> agent_directory();

}  // namespace wheelmill::app
