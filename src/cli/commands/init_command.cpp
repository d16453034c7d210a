// `wheelmill init`: writes a workflow for the extension in a directory.
#include <algorithm>
#include <memory>

#include "app/config/pyproject.hpp"
#include "app/config/settings.hpp"
#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "cli/options/cell_options.hpp"
#include "cli/terminal/output.hpp"
#include "scaffold/workflow_text.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::cli {
namespace {

constexpr size_t usual_torch_releases = 3;

struct InitArguments {
  CellArguments cells;
  std::string directory;
  std::string output;
  Strings modules;
  std::string cache_action;
  bool manylinux = false;
  bool force = false;
};

Result<scaffold::Cells> cells_to_build(CellArguments arguments, const scaffold::Extension& extension,
                                       Strings& notes) {
  auto& selection = arguments.selection;
  const bool usual_builds = selection.cuda.empty();
  if (usual_builds && extension.has_cuda)
    notes.emplace_back(
        "each torch version uses the CUDA version of its build on PyPI; --cuda chooses others");
  if (usual_builds) selection.cuda = extension.has_cuda ? "pypi" : "cpu";
  auto cells = TRY(chosen_cells(arguments));

  const auto leave_out = [&](const std::string& why, const auto& test) -> Result<> {
    const size_t count = std::erase_if(cells, test);
    if (cells.empty()) return fail("no cell is left, since {}", why);
    if (count > 0 && !selection.torch.empty())
      notes.push_back(fmt::format("{} left out, since {}", count_of(count, "cell"), why));
    return {};
  };
  using scaffold::Cell;
  TRY(leave_out("the project requires torch " + join(extension.torch.specifiers, ","),
                [&](const Cell& cell) { return !extension.torch.has(cell.torch); }));
  TRY(leave_out("the project requires Python " + join(extension.python.specifiers, ","),
                [&](const Cell& cell) { return !extension.python.has(cell.python); }));
  TRY(leave_out("setup.py has no build for the CPU",
                [&](const Cell& cell) { return !cell.cuda && !extension.builds_for_cpu; }));
  TRY(leave_out("the workflow needs CUDA 11.7 and Python 3.8 or later",
                [](const Cell& cell) { return !is_buildable(cell); }));

  if (usual_builds)
    TRY(leave_out("PyPI has no torch for that Python", [](const Cell& cell) { return !cell.on_pypi; }));

  if (selection.torch.empty()) {
    std::set<wheel::MinorVersion> releases;
    for (const auto& cell : cells) releases.insert(cell.torch);
    while (releases.size() > usual_torch_releases) releases.erase(releases.begin());
    std::erase_if(cells, [&](const Cell& cell) { return !releases.contains(cell.torch); });
    notes.emplace_back("these are the newest releases of torch that fit; --torch chooses others");
  }
  if (cells.size() > scaffold::most_cells)
    return too_many_cells(cells.size(), "write several workflows with --output");
  return cells;
}

void note_findings(const scaffold::WorkflowSpec& blueprint, Strings& notes) {
  const auto& extension = blueprint.extension;
  const auto& last = blueprint.cells.back();
  if (last.cuda && extension.fixes_architectures && !blueprint.arch_was_chosen) {
    notes.emplace_back(
        "setup.py names its own GPU architectures; --arch replaces them, and fewer build faster");
  } else if (last.cuda && !blueprint.arch_was_chosen) {
    notes.push_back(fmt::format("the GPU architectures are {}; --arch chooses others, and fewer build faster",
                                last.arch));
  }
  const bool can_force_cuda =
      std::ranges::count(extension.switches, scaffold::Switch::Purpose::cuda, &scaffold::Switch::purpose) > 0;
  if (last.cuda && extension.looks_for_gpu && !can_force_cuda)
    notes.emplace_back("setup.py looks for a GPU; if it builds no GPU code without one, the cell fails");
  const auto elsewhere = std::ranges::count(blueprint.cells, false, &scaffold::Cell::on_pypi);
  if (elsewhere > 0)
    notes.push_back(
        fmt::format("download.pytorch.org must be reachable for {}", count_of(elsewhere, "cell")));
  if (std::ranges::any_of(blueprint.cells,
                          [](const auto& cell) { return cell.cuda && cell.cuda->first < 13; }))
    notes.emplace_back(
        "PyPI has no nvcc before CUDA 13: a local run uses this machine's CUDA toolkit or, for CUDA 12.0 and "
        "later, conda-forge's");
}

std::string describe_cells(const scaffold::Cells& cells) {
  std::string text;
  std::string label;
  for (const auto& cell : cells) {
    text += cell.label() == label ? ", "
                                  : fmt::format("\n  torch {}, {}, Python ", cell.torch.text(),
                                                cell.cuda ? "CUDA " + cell.cuda->text() : "CPU");
    text += cell.python.text();
    label = cell.label();
  }
  return text;
}

bool is_action_reference(std::string_view text) {
  const auto parts = split(text, '@');
  return parts.size() == 2 && app::check_repository_name(parts[0]) && !parts[1].empty() &&
         to_lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_./@") == std::string::npos;
}

Result<int> initialise(const InitArguments& arguments) {
  const auto here = TRY(current_directory());
  const auto directory =
      normal_path(app::absolute_path(arguments.directory.empty() ? "." : arguments.directory, here));
  if (!is_directory(directory)) return fail("there is no directory {}", arguments.directory);
  const auto root = app::root_around(directory).empty() ? directory : app::root_around(directory);
  scaffold::WorkflowSpec blueprint{.extension = TRY(app::extension_in(directory)),
                                   .directory = directory == root ? "." : directory.substr(root.size() + 1),
                                   .arch_was_chosen = !arguments.cells.selection.arch.empty(),
                                   .manylinux = arguments.manylinux,
                                   .cache_action = arguments.cache_action};
  if (!blueprint.cache_action.empty() && !is_action_reference(blueprint.cache_action))
    return fail("--cache-action takes OWNER/wheelmill@VERSION, but got {}", quote(blueprint.cache_action));
  if (blueprint.directory.contains("${{") || wheel::harmless(blueprint.directory) != blueprint.directory)
    return fail("a workflow cannot name the directory {}", quote(blueprint.directory));

  auto& modules = blueprint.extension.modules;
  if (!arguments.modules.empty()) modules = arguments.modules;
  if (modules.empty())
    return fail("cannot tell which module the wheel will hold").help("name it with --import");
  for (const auto& module : modules) {
    if (!scaffold::is_module_name(module))
      return fail("--import takes a Python module name, but got {}", quote(module));
  }

  Strings notes;
  blueprint.cells = TRY(cells_to_build(arguments.cells, blueprint.extension, notes));
  note_findings(blueprint, notes);
  if (const auto& cell = blueprint.cells.front(); blueprint.cells.size() > 1)
    notes.push_back(fmt::format("to try one cell first, add --matrix label={} --matrix python={}",
                                cell.label(), cell.python.text()));
  const auto text = workflow_text(blueprint);
  std::string noted;
  for (const auto& note : notes) noted += fmt::format("note: {}\n", note);
  if (arguments.output == "-") {
    print_to_stderr(noted);
    TRY(print(text));
    return exit_success;
  }

  const auto path = arguments.output.empty() ? root + "/.github/workflows/wheels.yml"
                                             : app::absolute_path(arguments.output, here);
  const auto shown = here != "/" && path.starts_with(here + "/") ? path.substr(here.size() + 1) : path;
  if (link_info(path) && !arguments.force && read_file(path).value_or("") != text) {
    return fail("{} already exists", shown).help("--force replaces it, and --output names another file");
  }
  TRY(make_directories(parent_path(path)));
  TRY(write_file_atomically(path, text));
  TRY(print(fmt::format("Wrote {}, with {}:{}\n{}Next: wheelmill run {} --ref refs/tags/wheels-1\n", shown,
                        count_of(blueprint.cells.size(), "cell"), describe_cells(blueprint.cells), noted,
                        shown)));
  return exit_success;
}

}  // namespace

Command init_command() {
  const auto arguments = std::make_shared<InitArguments>();
  return {
      .name = "init",
      .description = "Write a workflow that builds, tests and releases an extension's wheels",
      .options = with_cell_options(
          arguments->cells,
          {{"directory", "DIRECTORY",
            "The directory with setup.py or pyproject.toml; by default the current directory",
            &arguments->directory},
           {"--import", "MODULE",
            "The module that the workflow's test imports; by default the project's package",
            &arguments->modules},
           {"--manylinux", "", "Make manylinux wheels, with auditwheel", &arguments->manylinux},
           {"--cache-action", "OWNER/wheelmill@VERSION",
            "Add wheelmill's action, so that the cells split their kernels on GitHub's runners",
            &arguments->cache_action},
           {"-o,--output", "FILE",
            "The file to write; by default .github/workflows/wheels.yml; - is standard output",
            &arguments->output},
           {"--force", "", "Replace the file if it exists", &arguments->force}}),
      .examples = {{"Build for the three newest releases of torch", ""},
                   {"Build for one environment and one GPU architecture",
                    "--torch 2.11 --cuda 13.0 --python 3.12 --arch 9.0"}},
      .run = [arguments] { return initialise(*arguments); },
  };
}

}  // namespace wheelmill::cli
