// Parses the two ways in which a step talks to the runner: `::command::` lines in its output, and command
// files such as GITHUB_ENV. This file only parses, so it can be tested without a job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::run {

struct WorkflowCommand {
  std::string name;      // In lower case.
  StringMap properties;  // The keys are in lower case.
  std::string data;
};

// Parses `::name key=value,key=value::data` and the older `##[name key=value;key=value]data`. It does not
// check that the name is a known command.
std::optional<WorkflowCommand> parse_command(std::string_view line);

// Parses `NAME=VALUE` lines and `NAME<<END` blocks, and calls `take` for each. It stops at the first
// malformed entry. As on GitHub, CRLF is a line ending only on Windows. On other systems the CR is part of
// the value.
Result<> parse_assignments(std::string_view text, bool on_windows,
                           const std::function<void(std::string, std::string)>& take);

// The text of a command file. Windows PowerShell writes UTF-16.
std::string decode_command_file(std::string_view bytes);

}  // namespace wheelmill::run
