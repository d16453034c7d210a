// Runs an interactive program in a job, for `wheelmill shell`. The program gets the user's input, and a
// pseudo-terminal if the user has a terminal.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Returns the program's exit status.
Result<int> interact(const Interact& request, Channel& channel);
void resize_terminal(const TerminalSize& size);

}  // namespace wheelmill::agent
