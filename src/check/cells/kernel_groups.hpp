// Estimates from the matrix alone which cells will share kernels: those that differ only in Python.
#pragma once

#include <vector>

#include "check/options.hpp"
#include "plan/plan.hpp"

namespace wheelmill::check {

// Two or more cells of one job. They point into the plan.
using KernelGroup = std::vector<const plan::Cell*>;

// In the order of their first cells.
std::vector<KernelGroup> kernel_groups(const plan::Plan& plan, const AxisNames& names);

}  // namespace wheelmill::check
