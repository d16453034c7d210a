// Many workflows run only in the original repository, so a fork or a renamed clone starts no job.
#pragma once

#include "app/prepare/preparation.hpp"

namespace wheelmill::app {

// Returns the `OWNER/NAME` that the `if` of a skipped job compares `github.repository` or its owner with. It
// is empty if there is none, or if the run already has that name.
std::string repository_wanted_by_jobs(const Preparation& prepared);

}  // namespace wheelmill::app
