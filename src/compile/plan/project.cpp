#include "compile/plan/project.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/files.hpp"

namespace wheelmill::compile {
namespace {

// For a directory's name after its parent's.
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

bool is_marked(const std::string& directory) {
  return std::ranges::any_of(std::array{"setup.py", "pyproject.toml", ".git"}, [&](const char* mark) {
    return link_info(join_path(directory, mark)).has_value();
  });
}

std::optional<std::string> nearest_marked(std::string directory) {
  for (; directory != "/"; directory = parent_path(directory)) {
    if (is_marked(directory)) return directory;
  }
  return std::nullopt;
}

// The top of the unpacked tree, so that its sub-projects keep different names.
std::optional<std::string> throwaway_root(std::string directory) {
  std::optional<std::string> outermost_marked;
  for (; directory != "/"; directory = parent_path(directory)) {
    if (is_marked(directory)) outermost_marked = directory;
    const auto name = file_name(parent_path(directory)) + "/" + file_name(directory);
    if (std::ranges::any_of(throwaway_patterns,
                            [&](const char* pattern) { return matches_name(pattern, name); }))
      return outermost_marked;
  }
  return std::nullopt;
}

}  // namespace

Project find_project(const std::string& working_directory, const std::string& source) {
  const auto sources = parent_path(normal_path(join_path(working_directory, source)));
  if (auto root = throwaway_root(sources)) return {*root, true};

  auto common = working_directory;
  while (!is_within(sources, common)) common = parent_path(common);
  // The marks nearest to the source may be a vendored library's, so those above both directories come first.
  if (auto marked = nearest_marked(common)) return {*marked};
  if (common == working_directory) return {common};
  if (auto marked = nearest_marked(sources)) return {*marked};
  return {common == "/" ? sources : common};
}

}  // namespace wheelmill::compile
