// The flags that set compile::Options. `plan`, `run`, `rerun` and `exec` all take them from one table, so
// that a new flag is one row in compile_flags.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "cli/options/command.hpp"
#include "compile/options.hpp"

namespace wheelmill::cli {

// The value of each flag as the user typed it, by the flag's name. It is empty if the flag was not given.
using CompileFlags = StringMap;

// Returns the command-line options, which write their values into `flags`.
std::vector<Option> compile_flag_options(CompileFlags& flags);

// Returns `defaults` with the given flags applied.
Result<compile::Options> parse_compile_flags(const CompileFlags& flags, compile::Options defaults);

// `rerun` accepts every compile flag. A run's recipe saves only some of them.
bool is_compile_flag(std::string_view name);
bool is_unsaved_compile_flag(std::string_view name);

}  // namespace wheelmill::cli
