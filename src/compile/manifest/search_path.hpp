// Finds where the preprocessor looks for headers. Only the compiler knows its built-in directories.
#pragma once

#include <set>
#include <string>

#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

// Returns the directories of all of the plan's passes, including those that do not exist. Each path ends with
// a slash.
Result<std::set<std::string>> find_search_path(const Plan& plan);

// Returns the values of -include.
std::set<std::string> forced_includes(const Plan& plan);
// Returns the names in the values of -D.
Strings defined_macros(const Pass& pass);

}  // namespace wheelmill::compile
