// Raising ninja's -j: the ledger decides how many compiles run, and can only if enough are offered.
#pragma once

#include "base/text.hpp"

namespace wheelmill::compile {

// ninja's arguments after its name, with each -j below `jobs` raised to that.
Strings with_ninja_jobs(Strings words, int jobs);

}  // namespace wheelmill::compile
