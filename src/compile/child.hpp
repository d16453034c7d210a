// Running a compiler on the launcher's behalf. The build knows only the launcher's process, so a child is
// told to end when that dies.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "base/process.hpp"

namespace wheelmill::compile {

// With the launcher's own standard streams. Returns the exit status as a shell gives it.
Result<int> run_child(const Command& command);
Result<Captured> capture_child(const Command& command, std::string_view input = {});

// The same program with other arguments after its name.
Command with_arguments(const Command& command, const Strings& arguments);

}  // namespace wheelmill::compile
