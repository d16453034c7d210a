// Estimates which cells will share compiled GPU kernels, so that `plan` can show this before a build. The
// estimate uses only the matrix: it groups the cells that differ only in their Python version.
#pragma once

#include <vector>

#include "check/options.hpp"
#include "plan/plan.hpp"

namespace wheelmill::check {

// Two or more cells of one job. The pointers point into the plan.
using KernelGroup = std::vector<const plan::Cell*>;

// The groups are sorted by their first cells.
std::vector<KernelGroup> kernel_groups(const plan::Plan& plan, const AxisNames& names);

}  // namespace wheelmill::check
