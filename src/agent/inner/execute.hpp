// Runs one program for the engine: streams its output, and ends it when asked.
#pragma once

#include <chrono>

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

Result<Exit> execute(const Execute& request, Channel& channel);

// How long output may go on after the program has ended, as it does through `> >(tee log)`.
inline constexpr std::chrono::seconds output_grace(1);

// Each system's part of `execute`: sends the program's output until it has ended, and returns its status.
Result<int> run_program(const Execute& request, Channel& channel);

}  // namespace wheelmill::agent
