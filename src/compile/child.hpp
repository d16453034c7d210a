// Running a compiler on the launcher's behalf. The build knows only the launcher's process, so a child is
// told to end when that dies.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "base/process.hpp"

namespace wheelmill::compile {

// With the launcher's own standard streams. Returns the exit status as a shell gives it.
Result<int> run_child(const Command& command);
Result<Captured> capture_child(const Command& command, std::string_view input = {});

struct Watched {
  Captured captured;
  uint64_t peak_bytes = 0;
  uint64_t cpu_milliseconds = 0;
  bool was_stopped = false;
};

// Captures a child, and many times a second tells `may_go_on` how much memory it and its own children use.
// They are stopped when that says no. It is called on another thread.
Result<Watched> watch_child(const Command& command, const std::function<bool(uint64_t bytes)>& may_go_on);

// The CPU time that this process has used so far, and that its finished children have. Both go on counting
// across exec, so only differences are meaningful.
uint64_t own_cpu_milliseconds();
uint64_t children_cpu_milliseconds();

// The same program with other arguments after its name.
Command with_arguments(const Command& command, const Strings& arguments);

}  // namespace wheelmill::compile
