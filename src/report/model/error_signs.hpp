// What one line of a log says about a failure, in the words of compilers, linkers and Python's tools.
#pragma once

#include <string_view>

namespace wheelmill::report {

// Each takes a line without colours or indentation.

bool is_out_of_memory(std::string_view line);
bool is_linker_error(std::string_view line);
bool is_compiler_error(std::string_view line);
// What a compiler or linker says before an error: "In file included from", "required from here".
bool leads_to_error(std::string_view line);
// What is a cause only if no compiler or test gave one: pip's and CMake's own errors.
bool is_tool_error(std::string_view line);
// "error: ...", "command not found" and the like, which many a sound build prints too.
bool may_be_error(std::string_view line);

}  // namespace wheelmill::report
