// Identifies a toolchain by the contents of its files.
//
// Each cell may install the same compiler at a different path and time, so paths and file times cannot be
// used.
#pragma once

#include <string>

#include "base/error.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

// Hashes the plan's programs, the shared libraries that they load, and the plan's data files. Each file's
// digest is cached in the directory `digest_cache`, and added to `ingredients`.
Result<std::string> toolchain_digest(const Plan& plan, const std::string& digest_cache,
                                     Ingredients* ingredients = nullptr);

}  // namespace wheelmill::compile
