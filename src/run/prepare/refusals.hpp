// Finds what a workflow needs but wheelmill cannot provide. This happens before any job starts, so that a
// long build does not fail at a late step.
#pragma once

#include "run/run.hpp"

namespace wheelmill::run {

// Returns one error for each unsupported feature, action input and runner label. Jobs that will certainly be
// skipped are ignored.
std::vector<Error> find_refusals(const workflow::Workflow& workflow, const plan::Plan& plan,
                                 const Options& options);

}  // namespace wheelmill::run
