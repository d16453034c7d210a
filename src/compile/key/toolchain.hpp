// The identity of a toolchain: its contents, wherever it is installed.
#pragma once

#include <string>

#include "base/error.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

// Hashes the plan's programs, the shared libraries that they load, and its data files. The digest of each
// file is remembered in the directory `memory`, and noted in `ingredients`.
Result<std::string> toolchain_digest(const Plan& plan, const std::string& digest_cache,
                                     Ingredients* ingredients = nullptr);

}  // namespace wheelmill::compile
