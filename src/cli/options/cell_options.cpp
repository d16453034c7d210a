#include "cli/options/cell_options.hpp"

namespace wheelmill::cli {

std::vector<Option> with_cell_options(CellArguments& arguments, const std::vector<Option>& others) {
  auto& selection = arguments.selection;
  std::vector<Option> options{
      {"--torch", "VERSIONS", "The torch versions, such as '>=2.7' or 2.8,2.9", &selection.torch},
      {"--python", "VERSIONS", "The Python versions, such as '>=3.10' or 3.12", &selection.python},
      {"--cuda", "VERSIONS",
       "The CUDA versions, such as '>=12.6' or 12.8; or cpu, all, or pypi for torch's build on PyPI",
       &selection.cuda},
      {"--arch", "LIST", "The GPU architectures, such as '8.0;9.0+PTX'; by default 8.0, 9.0, 10.0 and 12.0",
       &selection.arch},
      {"--facts", "DIRECTORY", "Read the version tables torch.csv and cuda.csv from this directory",
       &arguments.facts},
  };
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

Result<scaffold::Cells> chosen_cells(const CellArguments& arguments) {
  return scaffold::select_cells(arguments.selection, arguments.facts.empty()
                                                         ? wheel::shipped_facts()
                                                         : TRY(wheel::load_facts(arguments.facts)));
}

Failure too_many_cells(size_t count, std::string_view other_way) {
  return fail("the matrix has {} cells, but GitHub allows at most {}", count, scaffold::most_cells)
      .help("narrow --torch, --python or --cuda, or {}", other_way);
}

}  // namespace wheelmill::cli
