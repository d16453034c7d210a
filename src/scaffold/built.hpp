// Which cells have a wheel already, going by the wheels' names.
#pragma once

#include "scaffold/cells.hpp"

namespace wheelmill::scaffold {

// The wheels that count. Both are in their normal form, and the version has no label.
struct Target {
  std::string project;
  std::string version;
};

// Without a project it takes the only one among the files, and without a version that project's newest.
Result<Target> complete_target(const Target& given, const Strings& files);

// A wheel counts for a cell if it is for Linux on x86-64 and the cell's Python, and its label names the
// cell's torch and CUDA. "cu12" names every CUDA 12.
Cells missing_cells(Cells cells, const Target& target, const Strings& files);

}  // namespace wheelmill::scaffold
