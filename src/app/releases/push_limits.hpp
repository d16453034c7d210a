// Finds what GitHub or PyPI would refuse in a push, and what could not be repaired after it.
#pragma once

#include "app/releases/push.hpp"

namespace wheelmill::app {

// Whether some of the release's files may be missing, because a run failed or ran only some cells or jobs.
// Returns the reason, or "" if the release is complete.
std::string why_incomplete(const Rehearsed& rehearsed);

// No option overrides these limits, because GitHub makes no exceptions.
Result<> check_github_limits(const Push& push);
// An immutable release takes no files after it is published, and its tag cannot be used again.
Result<> check_sealing(const Push& push);
Result<> check_pypi_limits(const Push& push);

}  // namespace wheelmill::app
