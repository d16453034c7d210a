// Runs one program for the engine: streams its output, and stops it on request. The portable part is here,
// and posix/ and windows/ each implement `run_program`.
#pragma once

#include <chrono>

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

Result<Exit> execute(const Execute& request, Channel& channel);

// How long to keep reading output after the program exits. `> >(tee log)`, for example, can write late.
inline constexpr std::chrono::seconds output_grace(1);

// The system-specific part of `execute`. Streams output until the program exits, and returns its exit status.
Result<int> run_program(const Execute& request, Channel& channel);

}  // namespace wheelmill::agent
