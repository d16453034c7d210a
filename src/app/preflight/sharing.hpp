// Decides which cells `plan` may show as sharing their kernels, and says why the others cannot.
#pragma once

#include "app/preflight/examined_cell.hpp"

namespace wheelmill::app {

// Returns true if the cell has a runner, and starts compilers where the compile cache sees them. If the
// cell's system is what prevents that, the cell gets an obstacle.
bool compiles_through_cache(ExaminedCell& cell);

struct PythonBoundKernels {
  std::vector<plan::Obstacle> obstacles;  // One for each file.
  bool are_all = false;                   // The repository has no other kernel file.
};

// Finds the repository's kernel files that define a Python module. Each Python has to compile such a file.
PythonBoundKernels find_python_bound_kernels(const std::string& directory);

}  // namespace wheelmill::app
