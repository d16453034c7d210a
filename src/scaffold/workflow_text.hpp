// Writes the workflow that builds, tests and releases an extension's wheels. It has only the steps that its
// cells need.
#pragma once

#include "scaffold/cells.hpp"
#include "scaffold/extension.hpp"

namespace wheelmill::scaffold {

struct Blueprint {
  Extension extension;
  Cells cells;
  std::string directory = ".";   // The extension's, from the top of the repository.
  bool arch_was_chosen = false;  // The cells' architectures then replace any that the project names.
};

// Whether the runner that the workflow names can have the cell's toolkit, and uv its Python.
bool is_buildable(const Cell& cell);

std::string workflow_text(const Blueprint& blueprint);

}  // namespace wheelmill::scaffold
