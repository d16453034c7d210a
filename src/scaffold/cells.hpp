// The combinations of torch, CUDA and Python for which PyTorch has a build for Linux on x86-64.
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
  std::optional<wheel::MinorVersion> cuda;  // None for the CPU.
  wheel::MinorVersion python;
  bool on_pypi = false;  // PyPI's torch will do to build it.
  std::string arch;      // As TORCH_CUDA_ARCH_LIST takes it.

  // "cu128torch2.8" or "cputorch2.8".
  std::string label() const;
  // Where pip finds its torch; empty for PyPI.
  std::string index() const;
};

using Cells = std::vector<Cell>;

// As the user wrote them. Empty is everything, and for `cuda` everything but the CPU.
struct Selection {
  std::string torch;
  std::string cuda;  // Also the words "cpu", "pypi" and "all".
  std::string python;
  std::string arch;  // Each cell gets those that its toolkit can target, and is left out if there is none.
};

// In the order of torch, CUDA and Python. It is an error if there is none, or none for a version that is
// listed.
Result<Cells> select_cells(const Selection& selection, const wheel::Facts& facts);

// {"include": [...]}, which `strategy.matrix` takes.
json::Value to_matrix(const Cells& cells);

}  // namespace wheelmill::scaffold
