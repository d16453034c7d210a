// What `init` and `matrix` share: the options that choose cells, and reading the extension in a directory.
#pragma once

#include "cli/options/command.hpp"
#include "scaffold/cells.hpp"

namespace wheelmill::cli {

struct CellArguments {
  scaffold::Selection selection;
  std::string facts;
};

// Those options, and then the command's own.
std::vector<Option> with_cell_options(CellArguments& arguments, const std::vector<Option>& others);
Result<scaffold::Cells> chosen_cells(const CellArguments& arguments);
Failure too_many_cells(size_t count, std::string_view other_way);

}  // namespace wheelmill::cli
