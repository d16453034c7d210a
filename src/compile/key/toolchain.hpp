// Identifies a toolchain by the contents of its files.
//
// Each cell may install the same compiler at a different path and time, so paths and file times cannot be
// used.
#pragma once

#include <string>

#include "base/error.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

struct Toolchain {
  std::string digest;
  Strings files;
  Ingredients ingredients;  // One for each file.
};

// Returns the shared libraries that a program loads, apart from the C and C++ runtimes.
Result<Strings> libraries_of(const std::string& program, StringMap variables);

// Hashes the plan's programs, the shared libraries that they load, and the plan's data files. Each file's
// digest is cached in the directory `digest_cache`.
Result<Toolchain> identify_toolchain(const Plan& plan, const std::string& digest_cache);

}  // namespace wheelmill::compile
