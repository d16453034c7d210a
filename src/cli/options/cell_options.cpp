#include "cli/options/cell_options.hpp"

#include "base/files.hpp"
#include "base/optional_file.hpp"
#include "cli/config/toml_file.hpp"
#include "cli/options/workflow_file.hpp"

namespace wheelmill::cli {
namespace {

Result<Strings> texts_at(const toml::table& root, std::string_view path) {
  const auto* node = root.at_path(path).node();
  Strings texts;
  if (node == nullptr) return texts;
  if (!node->is_array()) return fail("expected a list").at(span_of(node->source()));
  for (const auto& item : *node->as_array()) texts.push_back(TRY(text_of(item)));
  return texts;
}

Result<scaffold::Declared> read_pyproject(const std::string& file) {
  scaffold::Declared declared;
  if (!TRY(optional_file_exists(file))) return declared;
  TRY(read_toml(file, TRY(read_file(file)), [&](const toml::table& root) -> Result<> {
    const auto text = [&](std::string_view path) { return root.at_path(path).value_or(std::string()); };
    declared = {.name = text("project.name"),
                .version = text("project.version"),
                .python = text("project.requires-python"),
                .backend = text("build-system.build-backend"),
                .build_requirements = TRY(texts_at(root, "build-system.requires")),
                .requirements = TRY(texts_at(root, "project.dependencies"))};
    return {};
  }));
  return declared;
}

}  // namespace

std::vector<Option> with_cell_options(CellArguments& arguments, const std::vector<Option>& others) {
  auto& selection = arguments.selection;
  std::vector<Option> options{
      {"--torch", "VERSIONS", "Such as '>=2.7' or 2.8,2.9", &selection.torch},
      {"--python", "VERSIONS", "Such as '>=3.10' or 3.12", &selection.python},
      {"--cuda", "VERSIONS", "Such as '>=12.6' or 12.8; also cpu, all, and pypi for the build that PyPI has",
       &selection.cuda},
      {"--arch", "LIST", "The GPUs, such as '8.0;9.0+PTX'; by default 8.0, 9.0, 10.0 and 12.0",
       &selection.arch},
      {"--facts", "DIRECTORY", "Take torch.csv and cuda.csv from here", &arguments.facts},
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
  return fail("that is {} cells, and GitHub takes {}", count, scaffold::most_cells)
      .help("narrow --torch, --python or --cuda, or {}", other_way);
}

Result<scaffold::Extension> extension_in(const std::string& directory) {
  const auto root = root_around(directory);
  return scaffold::read_extension(directory, root.empty() ? directory : root,
                                  TRY(read_pyproject(join_path(directory, "pyproject.toml"))));
}

}  // namespace wheelmill::cli
