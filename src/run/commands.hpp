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
Result<> parse_assignments(std::string_view text, const std::function<void(std::string, std::string)>& take);

}  // namespace wheelmill::run
