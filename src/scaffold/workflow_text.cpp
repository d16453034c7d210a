#include "scaffold/workflow_text.hpp"

#include <algorithm>

#include "wheel/packaging/scanning.hpp"

namespace wheelmill::scaffold {
namespace {

// In the template, a line that starts with `WORD? ` is kept only if that condition is true, and `@WORD@` is
// replaced with a value.
constexpr std::string_view workflow_pattern =
#include "workflow.yml.inc"
    ;

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char c) {
    return wheel::is_letter(c) || wheel::is_digit(c) || std::string_view("_-./").contains(c);
  };
  return std::ranges::all_of(text, is_plain) ? text : "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string shell_line(Strings words) {
  for (auto& word : words) word = shell_word(word);
  return join(words, " ");
}

bool has_toolkit_on_pypi(const Cell& cell) { return cell.cuda && cell.cuda->first >= 13; }
bool needs_toolkit_action(const Cell& cell) { return cell.cuda && !has_toolkit_on_pypi(cell); }
bool is_for_cpu(const Cell& cell) { return !cell.cuda; }

// The rows use field names from `to_matrix`, so that users can replace them with the output of `matrix`.
std::string matrix_rows(const Cells& cells, bool with_arch) {
  Strings rows;
  const auto matrix = to_matrix(cells);
  for (const auto& cell : matrix["include"].array()) {
    Strings fields;
    for (const auto& [key, value] : cell.object()) {
      if (!value.string().empty() && (key != "arch" || with_arch))
        fields.push_back(fmt::format(R"({}: "{}")", key, value.string()));
    }
    rows.push_back("- {" + join(fields, ", ") + "}");
  }
  return join(rows, "\n");
}

// Returns an `if:` expression that selects the cells for which `chosen` is true, or "" if that is all cells.
std::string cuda_condition(const Cells& cells, bool (*chosen)(const Cell&)) {
  if (std::ranges::all_of(cells, chosen)) return {};
  std::set<std::string> tests;
  for (const auto& cell : cells) {
    if (chosen(cell)) tests.insert(fmt::format("matrix.cuda == '{}'", cell.cuda ? cell.cuda->text() : "cpu"));
  }
  return join({tests.begin(), tests.end()}, " || ");
}

std::string switch_lines(const WorkflowSpec& blueprint) {
  const auto cpu_cells = static_cast<size_t>(std::ranges::count_if(blueprint.cells, is_for_cpu));
  const bool mixed = cpu_cells > 0 && cpu_cells < blueprint.cells.size();
  Strings lines;
  for (const auto& [purpose, name, value] : blueprint.extension.switches) {
    const auto* off = value == "1" ? "0" : value == to_upper(value) ? "FALSE" : "false";
    const bool for_cpu = purpose == Switch::Purpose::cpu;
    if (purpose == Switch::Purpose::from_source) {
      lines.push_back(
          fmt::format(R"({}: "{}" # Otherwise setup.py may download a prebuilt wheel.)", name, value));
    } else if (mixed) {
      lines.push_back(fmt::format("{}: ${{{{ matrix.cuda {} 'cpu' && '{}' || '{}' }}}}", name,
                                  for_cpu ? "==" : "!=", value, off));
    } else if (for_cpu == (cpu_cells > 0)) {
      lines.push_back(fmt::format(R"({}: "{}")", name, value));
    }
  }
  return join(lines, "\n");
}

// A line is dropped if one of its values is empty. A value with several lines keeps the first line's indent.
std::string fill_in(std::string_view pattern, const StringMap& values,
                    const std::map<std::string, bool, std::less<>>& conditions) {
  std::string text;
  for (auto line : split_lines(pattern)) {
    bool kept = true;
    const auto condition = conditions.find(line.substr(0, line.find('?')));
    if (condition != conditions.end()) {
      kept = condition->second;
      line.remove_prefix(std::min(condition->first.size() + 2, line.size()));
    }
    const auto indent = "\n" + std::string(line.substr(0, line.find_first_not_of(' ')));
    std::string filled;
    while (!line.empty()) {
      const auto value =
          line.starts_with('@') ? values.find(line.substr(1, line.find('@', 1) - 1)) : values.end();
      if (value == values.end()) {
        filled += line.front();
        line.remove_prefix(1);
      } else {
        kept &= !value->second.empty();
        filled += replace_all(value->second, "\n", indent);
        line.remove_prefix(value->first.size() + 2);
      }
    }
    if (kept) text += filled + "\n";
  }
  return text;
}

}  // namespace

bool is_buildable(const Cell& cell) {
  return cell.python >= wheel::MinorVersion{3, 8} && (!cell.cuda || *cell.cuda >= wheel::MinorVersion{11, 7});
}

std::string workflow_text(const WorkflowSpec& blueprint) {
  const auto& extension = blueprint.extension;
  const auto& cells = blueprint.cells;
  const auto any = [&](auto test) { return std::ranges::any_of(cells, test); };
  std::set<std::string> lists;
  for (const auto& cell : cells) {
    if (cell.cuda) lists.insert(cell.arch);
  }
  const bool other_index = any([](const Cell& cell) { return !cell.on_pypi; });
  const bool own_architectures = !lists.empty() && extension.fixes_architectures;
  const bool overrule = own_architectures && blueprint.arch_was_chosen;

  return fill_in(workflow_pattern,
                 {{"cells", matrix_rows(cells, lists.size() > 1)},
                  {"arch", lists.empty()      ? ""
                           : lists.size() > 1 ? "${{ matrix.arch }}"
                                              : '"' + *lists.begin() + '"'},
                  {"if_pypi_toolkit", cuda_condition(cells, has_toolkit_on_pypi)},
                  {"if_action", cuda_condition(cells, needs_toolkit_action)},
                  {"if_cuda", any(is_for_cpu) ? "matrix.cuda != 'cpu'" : ""},
                  {"requirements", shell_line(extension.build_requirements)},
                  {"switches", switch_lines(blueprint)},
                  {"label_variable", extension.label_variable},
                  {"arch_variable", overrule ? extension.arch_variable : ""},
                  {"directory", shell_word(blueprint.directory == "." ? "." : "./" + blueprint.directory)},
                  {"cache_action", blueprint.cache_action},
                  {"modules", join(extension.modules, ", ")}},
                 {{"with", extension.has_submodules || extension.needs_history},
                  {"submodules", extension.has_submodules},
                  {"history", extension.needs_history},
                  {"pypi_only", !other_index},
                  {"other_index", other_index},
                  {"old_torch", any([](const Cell& cell) { return cell.torch < wheel::MinorVersion{2, 2}; })},
                  {"pypi_toolkit", any(has_toolkit_on_pypi)},
                  {"action", any(needs_toolkit_action)},
                  {"own_arch", own_architectures && !overrule},
                  {"arch_list", overrule && !extension.arch_variable.empty()},
                  {"arch_filter", overrule && extension.arch_variable.empty()},
                  {"gpu_check", !lists.empty() && (extension.looks_for_gpu || extension.compiles_kernels)},
                  {"manylinux", blueprint.manylinux},
                  {"cache_action", !blueprint.cache_action.empty()},
                  {"no_cache_action", blueprint.cache_action.empty() && !lists.empty()},
                  {"relabel", extension.label_variable.empty()}});
}

}  // namespace wheelmill::scaffold
