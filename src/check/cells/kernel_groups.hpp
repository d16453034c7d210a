// Estimates which cells will share compiled GPU kernels, so that `plan` can show this before a build. Among
// the cells that compile through the cache, it groups those that differ only in their Python version.
#pragma once

#include <vector>

#include "check/options.hpp"
#include "plan/tree.hpp"

namespace wheelmill::check {

// A cell that starts compilers where the compile cache sees them.
struct CompilingCell {
  const plan::PlacedJob* job = nullptr;
  const plan::Cell* cell = nullptr;
  std::string container;  // The job's image, which has its own compilers.
};

// Two or more cells of one job. The pointers point into the plan.
using KernelGroup = std::vector<const plan::Cell*>;

// The groups are sorted by their first cells.
std::vector<KernelGroup> kernel_groups(const std::vector<CompilingCell>& cells, const AxisNames& names);

}  // namespace wheelmill::check
