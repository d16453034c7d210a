#include "actions/setup/version_files.hpp"

#include <toml++/toml.h>

namespace wheelmill::actions {
namespace {

Result<toml::table> parse_toml(const std::string& name, std::string_view contents) {
  try {
    return toml::parse(contents);
  } catch (const toml::parse_error& error) {
    return fail("invalid TOML in {}, line {}: {}", name, error.source().begin.line, error.description());
  }
}

std::string string_at(const toml::table& table, std::string_view path) {
  return table.at_path(path).value_or(std::string());
}

std::string version_of_tool(std::string_view tool, std::string_view tool_versions) {
  for (const auto line : split_lines(without_bom(tool_versions))) {
    const auto words = split_words(line);
    if (words.size() > 1 && words[0] == tool) return std::string(words[1]);
  }
  return {};
}

Result<std::string> python_range_in_toml(const std::string& name, std::string_view contents) {
  const auto table = TRY(parse_toml(name, contents));
  if (name.ends_with(".toml")) {
    return string_at(
        table, table.contains("project") ? "project.requires-python" : "tool.poetry.dependencies.python");
  }
  const auto full = string_at(table, "requires.python_full_version");
  return full.empty() ? string_at(table, "requires.python_version") : full;
}

// Returns ">=0.5" for the requirement "uv>=0.5 ; os_name == 'posix'", and an empty string for another
// package.
std::string uv_specifier(std::string_view requirement) {
  const auto words = split_words(requirement.substr(0, requirement.find(';')));
  if (words.empty() || !words[0].starts_with("uv") || words[0].find_first_of("=<>~!") != 2) return {};
  return std::string(words[0].substr(2));
}

// `node` is a list of requirements, or a table of such lists.
std::string uv_among_requirements(const toml::node* node) {
  if (node == nullptr) return {};
  if (const auto* groups = node->as_table()) {
    for (const auto& [name, group] : *groups) {
      if (auto found = uv_among_requirements(&group); !found.empty()) return found;
    }
  } else if (const auto* list = node->as_array()) {
    for (const auto& item : *list) {
      if (auto found = uv_specifier(item.value_or(std::string())); !found.empty()) return found;
    }
  }
  return {};
}

std::string uv_in_pyproject(const toml::table& table) {
  auto found = string_at(table, "tool.uv.required-version");
  for (const char* path : {"project.dependencies", "project.optional-dependencies", "dependency-groups"}) {
    if (found.empty()) found = uv_among_requirements(table.at_path(path).node());
  }
  return found;
}

std::string uv_in_lock_file(const toml::table& table) {
  const auto* packages = table["package"].as_array();
  if (packages == nullptr) return {};
  for (const auto& item : *packages) {
    const auto* package = item.as_table();
    if (package != nullptr && string_at(*package, "name") == "uv") return string_at(*package, "version");
  }
  return {};
}

}  // namespace

Strings ranges_on_lines(std::string_view text) {
  Strings ranges;
  for (auto line : split_lines(without_bom(text))) {
    line = trim(line.substr(0, line.find('#')));
    // pyenv writes an environment as "3.12.1/envs/name".
    if (!line.empty()) ranges.emplace_back(line.substr(0, line.find('/')));
  }
  return ranges;
}

Result<Strings> python_ranges_in_file(const std::string& name, std::string_view contents) {
  if (name.ends_with(".toml") || name.ends_with("Pipfile"))
    return ranges_on_lines(TRY(python_range_in_toml(name, contents)));
  if (name.ends_with(".tool-versions")) return ranges_on_lines(version_of_tool("python", contents));
  return ranges_on_lines(contents);
}

Result<std::string> uv_range_in_file(const std::string& name, std::string_view contents) {
  if (name.ends_with(".tool-versions")) return version_of_tool("uv", contents);
  if (name.ends_with("uv.toml")) return string_at(TRY(parse_toml(name, contents)), "required-version");
  if (name.ends_with("pyproject.toml")) return uv_in_pyproject(TRY(parse_toml(name, contents)));
  if (name.ends_with("uv.lock")) return uv_in_lock_file(TRY(parse_toml(name, contents)));
  if (!name.ends_with(".txt")) return "";
  for (const auto line : split_lines(without_bom(contents))) {
    if (auto found = uv_specifier(line); !found.empty()) return found;
  }
  return "";
}

}  // namespace wheelmill::actions
