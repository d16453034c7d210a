// Runs a program for a person: with their input, and on a terminal if they have one.
#pragma once

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Returns the program's status.
Result<int> interact(const Interact& request, Channel& channel);
void resize_terminal(const TerminalSize& size);

}  // namespace wheelmill::agent
