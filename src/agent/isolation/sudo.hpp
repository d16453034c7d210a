// A replacement for `sudo` inside a sandbox. The real sudo cannot gain privileges there. No password is
// needed, because the job can change only its own sandbox.
#pragma once

#include "base/process.hpp"

namespace wheelmill::agent {

// Switches this process to the requested user inside the sandbox, and returns the command to run.
Result<Command> prepare_sudo(const Strings& arguments);

}  // namespace wheelmill::agent
