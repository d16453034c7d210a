// Finds what a workflow needs but wheelmill cannot provide. This happens before any job starts, so that a
// long build does not fail at a late step.
#pragma once

#include "run/run.hpp"

namespace wheelmill::run {

// Returns one error for each unsupported feature, action input and runner label in one workflow. Jobs that
// will certainly be skipped are ignored, and so are the cells that the selection leaves out.
std::vector<Error> find_refusals(const workflow::Workflow& workflow, const plan::Plan& plan,
                                 const Options& options);
// Like `find_refusals`, but includes each called workflow that will certainly be called.
std::vector<Error> find_all_refusals(const plan::Plan& plan, const Options& options);

// Like `find_refusals` for one job, but without its runner labels and container options.
std::vector<Error> find_unsupported(const std::string& file, const workflow::Job& job,
                                    const Options& options);

}  // namespace wheelmill::run
