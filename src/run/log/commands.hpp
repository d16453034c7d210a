// The two ways in which a step talks to the runner: `::command::` lines, and files such as GITHUB_ENV.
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
  StringMap properties;  // Their names in lower case.
  std::string data;
};

// Reads `::name key=value,key=value::data` and the older `##[name key=value;key=value]data`, whatever the
// name.
std::optional<WorkflowCommand> parse_command(std::string_view line);

// Reads the lines `NAME=VALUE` and the blocks `NAME<<END`, and calls `take` for each until one is malformed.
// As on GitHub, CRLF ends a line only on Windows, and elsewhere a CR is part of the value.
Result<> parse_assignments(std::string_view text, bool on_windows,
                           const std::function<void(std::string, std::string)>& take);

// The text of a command file. Windows PowerShell writes UTF-16.
std::string decode_command_file(std::string_view bytes);

}  // namespace wheelmill::run
