// Finds, before anything runs, what a run would need and wheelmill cannot give.
#pragma once

#include "run/run.hpp"

namespace wheelmill::run {

// One error for each feature, action and label at fault. Jobs that are sure to be skipped do not count.
std::vector<Error> find_refusals(const workflow::Workflow& workflow, const plan::Plan& plan,
                                 const Options& options);

}  // namespace wheelmill::run
