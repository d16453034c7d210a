#include "compile/plan/project.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/files.hpp"

namespace wheelmill::compile {
namespace {

// These patterns are matched against "PARENT/NAME" of a directory.
constexpr std::array throwaway_patterns{
    // pip and build. Python's tempfile adds eight random characters.
    "*/pip-req-build-????????",
    "*/pip-install-????????",
    "*/pip-wheel-????????",
    "*/pip-download-????????",
    "*/build-via-sdist-????????",
    // uv's cache, and its temporary directories.
    "*/sdists-v[0-9]",
    "*/sdists-v[0-9][0-9]",
    "git-v[0-9]/checkouts",
    "*/.tmp[!._-][!._-][!._-][!._-][!._-][!._-]",
};

std::optional<std::string> nearest_project_root(std::string directory) {
  for (; directory != "/"; directory = parent_path(directory)) {
    if (has_project_marker(directory)) return directory;
  }
  return std::nullopt;
}

// Returns the top of the unpacked tree, if the directory is in one. The outermost project is chosen, so that
// its sub-projects keep different names.
std::optional<std::string> throwaway_root(std::string directory) {
  std::optional<std::string> outermost_root;
  for (; directory != "/"; directory = parent_path(directory)) {
    if (has_project_marker(directory)) outermost_root = directory;
    const auto name = file_name(parent_path(directory)) + "/" + file_name(directory);
    if (std::ranges::any_of(throwaway_patterns,
                            [&](const char* pattern) { return matches_name(pattern, name); }))
      return outermost_root;
  }
  return std::nullopt;
}

}  // namespace

bool has_project_marker(const std::string& directory) {
  return std::ranges::any_of(std::array{"setup.py", "pyproject.toml", ".git"}, [&](const char* mark) {
    return link_info(join_path(directory, mark)).has_value();
  });
}

Project find_project(const std::string& working_directory, const std::string& source) {
  const auto sources = parent_path(normal_path(join_path(working_directory, source)));
  if (auto root = throwaway_root(sources)) return {*root, true};

  auto common = working_directory;
  while (!is_within(sources, common)) common = parent_path(common);
  // A setup.py, pyproject.toml or .git near the source may belong to a vendored library. So the search starts
  // above both the source and the working directory.
  if (auto marked = nearest_project_root(common)) return {*marked};
  if (common == working_directory) return {common};
  if (auto marked = nearest_project_root(sources)) return {*marked};
  return {common == "/" ? sources : common};
}

}  // namespace wheelmill::compile
