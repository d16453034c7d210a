// Generates the workflow that builds, tests and releases an extension's wheels, from the template
// workflow.yml.in. Users will edit the result, so it contains only the steps that its cells need.
#pragma once

#include "scaffold/cells.hpp"
#include "scaffold/extension.hpp"

namespace wheelmill::scaffold {

struct WorkflowSpec {
  Extension extension;
  Cells cells;
  std::string directory = ".";   // The extension's directory, relative to the repository root.
  bool arch_was_chosen = false;  // If true, the cells' architectures replace the project's own.
  bool manylinux = false;        // If true, the workflow repairs each wheel with auditwheel.
  std::string cache_action;      // The `uses` of wheelmill's action, if the workflow is to have that step.
};

// Whether the workflow's runner can install the cell's CUDA toolkit, and uv supports the cell's Python.
bool is_buildable(const Cell& cell);

std::string workflow_text(const WorkflowSpec& blueprint);

}  // namespace wheelmill::scaffold
