// Finds the other programs of this installation. No path is compiled in, so the installation can be moved.
#pragma once

#include <string>

#include "base/error.hpp"

namespace wheelmill::app {

// The directory of the agent and the preloaded library. The search starts from the real path of `wheelmill`,
// so a symbolic link to it, such as pipx makes, can be anywhere.
Result<std::string> agent_directory();

}  // namespace wheelmill::app
