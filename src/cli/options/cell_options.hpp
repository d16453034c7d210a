// The options that select torch, CUDA and Python versions. `init` and `matrix` share them, so that both
// select the same cells.
#pragma once

#include "cli/options/command.hpp"
#include "scaffold/cells.hpp"

namespace wheelmill::cli {

struct CellArguments {
  scaffold::Selection selection;
  std::string facts;
};

// Returns the shared options, followed by `others`.
std::vector<Option> with_cell_options(CellArguments& arguments, const std::vector<Option>& others);
Result<scaffold::Cells> chosen_cells(const CellArguments& arguments);
Failure too_many_cells(size_t count, std::string_view other_way);

}  // namespace wheelmill::cli
