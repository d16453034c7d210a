// Chooses the cells of a build matrix. A cell is one combination of torch, CUDA and Python versions. Most
// combinations do not exist, so the cells come from the table of PyTorch's builds for Linux on x86-64.
#pragma once

#include <optional>
#include <vector>

#include "json/value.hpp"
#include "scaffold/range.hpp"
#include "wheel/binary/gpu.hpp"

namespace wheelmill::scaffold {

constexpr size_t most_cells = 256;  // GitHub's limit for one matrix.

struct Cell {
  wheel::MinorVersion torch;
  std::optional<wheel::MinorVersion> cuda;  // Not set for a CPU build.
  wheel::MinorVersion python;
  bool on_pypi = false;  // The torch on PyPI can build this cell.
  std::string arch;      // In the syntax of TORCH_CUDA_ARCH_LIST.

  // Returns the local version label, such as "cu128torch2.8" or "cputorch2.8".
  std::string label() const;
  // Returns the URL of the package index that has this cell's torch, or "" for PyPI.
  std::string index() const;
};

using Cells = std::vector<Cell>;

// The user's choices, not yet parsed. An empty field selects everything, except that an empty `cuda` leaves
// out CPU builds.
struct Selection {
  std::string torch;
  std::string cuda;  // Also accepts the words "cpu", "pypi" and "all".
  std::string python;
  // Each cell gets the architectures that its toolkit can target. A cell that gets none is left out.
  std::string arch;
};

// Returns the cells, sorted by torch, CUDA and Python. Fails if no cell matches, or if a version that the
// user listed has no cell.
Result<Cells> select_cells(const Selection& selection, const wheel::Facts& facts);

// Returns {"include": [...]}, for use as `strategy.matrix`.
json::Value to_matrix(const Cells& cells);

}  // namespace wheelmill::scaffold
