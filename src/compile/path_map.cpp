#include "compile/path_map.hpp"

#include <algorithm>
#include <optional>

#include "base/files.hpp"

namespace wheelmill::compile {
namespace {

std::string source_folder(const Places& places) {
  return parent_path(normal_path(join_path(places.folder, places.source)));
}

std::optional<std::string> marked_folder_from(std::string folder) {
  for (; folder != "/"; folder = parent_path(folder)) {
    for (const char* mark : {"setup.py", "pyproject.toml", ".git"}) {
      if (link_info(join_path(folder, mark))) return folder;
    }
  }
  return std::nullopt;
}

// The path up to the end of setuptools' temp.PLATFORM-PYTHON folder; empty when it has none.
std::string tagged_folder(const std::string& path) {
  const size_t start = path.find("/temp.linux-");
  return start == std::string::npos ? "" : path.substr(0, path.find('/', start + 1));
}

// The folder that a tree of links mirrors, as uv installs them, judged by its first file. Otherwise "/".
std::string linked_folder(const std::string& folder) {
  constexpr int deepest = 8;
  std::string first_file;
  for (int depth = 0; depth < deepest; ++depth) {
    const auto names = list_folder(folder + first_file).value_or(Strings{});
    if (names.empty()) break;
    first_file += "/" + names.front();
  }
  const auto real = real_path(folder + first_file).value_or("/");
  const bool mirrors = real.size() > first_file.size() && real.ends_with(first_file);
  return mirrors ? real.substr(0, real.size() - first_file.size()) : "/";
}

std::string as_folder(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path + "/";
}

}  // namespace

Project find_project(const Places& places) {
  const auto sources = source_folder(places);
  auto common = places.folder;
  while (!is_within(sources, common)) common = parent_path(common);

  // The marks nearest to the source may be a vendored library's, so those above both folders come first.
  if (auto marked = marked_folder_from(common)) return {*marked, true};
  if (common == places.folder) return {common};
  if (auto marked = marked_folder_from(sources)) return {*marked, true};
  return {common == "/" ? sources : common};
}

PathMap::PathMap(const Places& places, const std::string& project) : project_(project) {
  add(as_folder(project), "./");
  for (const auto& path : {places.folder, places.output, join_path(places.folder, places.output)}) {
    if (const auto tagged = tagged_folder(path); !tagged.empty())
      add(tagged, map(parent_path(tagged) + "/temp"));
  }
  // Debug information has the working folder without a final slash.
  if (places.folder == project) add(project, ".");
  if (!is_within(places.folder, project)) add(places.folder, "build");
  add(places.logical_folder, map(places.folder));

  const auto sources = source_folder(places);
  const auto add_outside = [&](const std::string& folder, const std::string& name) {
    // The source keeps its place in the project, which tells it from others of its name.
    if (!folder.starts_with('/') || is_within(sources, normal_path(folder))) return;
    add(as_folder(folder), name);
    // gcc resolves the links in a system header's path when that makes it shorter.
    for (const auto& real : {real_path(folder).value_or("/"), linked_folder(folder)}) {
      if (!is_within(sources, real)) add(as_folder(real), name);
    }
  };
  for (const auto& folder : places.include_folders) add_outside(folder, "include/");
  if (!is_within(places.toolchain, "/usr")) add_outside(places.toolchain, "toolchain/");
}

void PathMap::add(const std::string& from, const std::string& to) {
  // The option ends the prefix at "=", and nvcc passes it through a list and a shell.
  const bool can_be_passed = (from + to).find_first_of("=,'\"\\$`\t\n") == std::string::npos;
  const bool is_known = std::ranges::find(rules_, from, &Rule::from) != rules_.end();
  if (from.size() < 2 || !can_be_passed || is_known) return;
  const auto longer =
      std::ranges::find_if(rules_, [&](const Rule& rule) { return rule.from.size() > from.size(); });
  rules_.insert(longer, {from, to});
}

std::string PathMap::map(std::string_view path) const {
  const Rule* longest = nullptr;
  for (const auto& rule : rules_) {
    if (path.starts_with(rule.from)) longest = &rule;
  }
  if (longest == nullptr) return std::string(path);
  return longest->to + std::string(path.substr(longest->from.size()));
}

std::string PathMap::map_output(const std::string& output) const {
  return project_.empty() ? output : replace_all(map(output), as_folder(project_), "/./");
}

Strings PathMap::options() const {
  Strings options;
  for (const auto& rule : rules_)
    options.push_back(fmt::format("-ffile-prefix-map={}={}", rule.from, rule.to));
  return options;
}

bool PathMap::overlaps(std::string_view prefix) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.from.starts_with(prefix) || prefix.starts_with(rule.from);
  });
}

}  // namespace wheelmill::compile
