// One run of a compiler or of one of its tools, described so that an Executor can decide where to run it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::compile {

inline constexpr uint64_t gigabyte = 1'000'000'000;

struct TaskFiles {
  Strings inputs;     // Every file that the tool reads, apart from the toolchain's own files.
  Strings outputs;    // Every file that the caller needs afterwards.
  Strings variables;  // The names of the environment variables that the tool may read.
};

struct Task {
  Command command;
  // Only a hermetic task declares its files. cicc and ptxas are hermetic. Any other task may read any of the
  // job's files, so it must run on the job's machine.
  std::optional<TaskFiles> files;

  // The other fields help to estimate what the task needs.
  std::string source;        // The source file's path in its project.
  std::string architecture;  // The GPU architecture, for a tool that runs once for each.
  int threads = 1;
  uint64_t default_bytes = 0;  // The memory to expect for each thread, until a run has been measured.
  bool is_short = false;       // The task is expected to take about a second at most.

  std::string tool() const { return file_name(command.arguments.front()); }
};

}  // namespace wheelmill::compile
