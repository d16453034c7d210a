// Finds the matrix cells that have no wheel yet, so that a workflow can skip the others. It looks only at
// file names, so no wheel has to be downloaded.
#pragma once

#include "scaffold/cells.hpp"

namespace wheelmill::scaffold {

// The project and version to look for. Both are normalised, and the version has no local version label.
struct Target {
  std::string project;
  std::string version;
};

// Fills in what `given` leaves empty. The default project is the only one among `files`, and the default
// version is that project's newest.
Result<Target> complete_target(const Target& given, const Strings& files);

// Returns the cells that no wheel covers. A wheel covers a cell if it is for Linux on x86-64 and for the
// cell's Python, and its local version label names the cell's torch and CUDA. "cu12" matches every CUDA 12.
Cells missing_cells(Cells cells, const Target& target, const Strings& files);

}  // namespace wheelmill::scaffold
