// Runs a compiler as a child process of the launcher.
//
// The build knows only the launcher's process, and kills only that one. So the kernel is asked to send
// SIGTERM to the child when the launcher dies.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "base/process.hpp"

namespace wheelmill::compile {

// Runs the command with the launcher's own standard streams. Returns the exit status as a shell reports it.
Result<int> run_child(const Command& command);
Result<Captured> capture_child(const Command& command, std::string_view input = {});

struct Watched {
  Captured captured;
  uint64_t peak_bytes = 0;
  uint64_t cpu_milliseconds = 0;
  bool was_stopped = false;
};

// Runs the command and captures its output. Ten times a second, another thread calls `may_continue` with the
// memory that the child and its descendants use. If that returns false, they are all stopped.
Result<Watched> watch_child(const Command& command, const std::function<bool(uint64_t bytes)>& may_continue);

// The CPU time that this process has used so far, and the CPU time that its finished children have used. exec
// does not reset these counters, so only the difference between two readings is meaningful.
uint64_t own_cpu_milliseconds();
uint64_t children_cpu_milliseconds();

// Returns a copy of the command with different arguments after the program's name.
Command with_arguments(const Command& command, const Strings& arguments);

}  // namespace wheelmill::compile
