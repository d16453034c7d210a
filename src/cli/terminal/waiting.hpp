// Explains a slow part of a command on standard error.
#pragma once

#include "base/slow_wait.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {

// Prints "Waiting for WHAT" after a few seconds, unless the returned thread is destroyed first.
[[nodiscard]] inline std::jthread waiting_for(std::string_view what) {
  return tell_if_slow([line = fmt::format("Waiting for {}\n", what)] { print_to_stderr(line); });
}

}  // namespace wheelmill::cli
