// `sudo` inside a sandbox, where the real one cannot work and nothing needs guarding.
#pragma once

#include "base/process.hpp"

namespace wheelmill::agent {

// Makes this process root as far as the sandbox goes, and returns the command that `arguments` name.
Result<Command> prepare_sudo(const Strings& arguments);

}  // namespace wheelmill::agent
