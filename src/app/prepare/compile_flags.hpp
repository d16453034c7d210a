// The flags that set compile::Options. `plan`, `run`, `rerun` and `exec` all take them from one table, so
// that a new flag is one row in compile_flags.cpp.
#pragma once

#include <span>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/options.hpp"

namespace wheelmill::app {

// The value of each flag as the user typed it, by the flag's name. It is empty if the flag was not given.
using CompileFlags = StringMap;

struct CompileFlag {
  const char* name;
  const char* value_name;
  const char* help;
  Result<> (*apply)(const std::string& value, compile::Options& options);
  bool is_saved = true;  // The run's recipe saves the value, so that `rerun` uses it again.
};

std::span<const CompileFlag> all_compile_flags();

// Returns `defaults` with the given flags applied.
Result<compile::Options> parse_compile_flags(const CompileFlags& flags, compile::Options defaults);

// `rerun` accepts every compile flag. A run's recipe saves only some of them.
bool is_compile_flag(std::string_view name);
bool is_unsaved_compile_flag(std::string_view name);

}  // namespace wheelmill::app
