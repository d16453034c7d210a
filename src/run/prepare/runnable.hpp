// The rule behind `--only-runnable`, which runs the part of a matrix that has runners.
#pragma once

#include <functional>

#include "backend/runners.hpp"
#include "plan/cells.hpp"

namespace wheelmill::run {

// Returns a function for `plan::Selection::why_left_out`, which leaves out the cells that have no runner.
std::function<std::string(const plan::Cell&)> without_runner(backend::Runners runners);

}  // namespace wheelmill::run
