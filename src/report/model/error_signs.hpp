// Recognises the error messages of compilers, linkers and Python tools in one log line. The patterns are kept
// here, apart from the logic in first_error.cpp, so that it is easy to add a tool.
#pragma once

#include <string_view>

namespace wheelmill::report {

// Each function takes a line without colour codes or indentation.

bool is_out_of_memory(std::string_view line);
bool is_linker_error(std::string_view line);
bool is_compiler_error(std::string_view line);
// True for the context that a compiler or linker prints before an error, such as "In file included from" or
// "required from here".
bool leads_to_error(std::string_view line);
// True for pip's and CMake's own errors. These count as the cause only if no compiler or test reported an
// error.
bool is_tool_error(std::string_view line);
// True for weak signs such as "error: ..." or "command not found", which many successful builds print too.
bool may_be_error(std::string_view line);

}  // namespace wheelmill::report
