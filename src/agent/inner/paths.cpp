#include "agent/inner/paths.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

using PathSet = std::set<std::string>;

// Does not follow symbolic links below `path`, because they could form a loop.
void add_descendants(const std::string& path, PathSet& found) {
  for (const auto& name : list_directory(path).value_or(Strings{})) {
    const auto child = join_path(path, name);
    const bool directory = link_info(child).value_or(FileInfo{}).kind == FileKind::directory;
    if (found.insert(child).second && directory) add_descendants(child, found);
  }
}

PathSet one_level_down(const PathSet& paths, const std::string& pattern) {
  PathSet found;
  for (const auto& path : paths) {
    if (pattern == "**") {
      if (is_directory(path) && found.insert(path).second) add_descendants(path, found);
      continue;
    }
    for (const auto& name : list_directory(path).value_or(Strings{})) {
      if (matches_name(pattern, name)) found.insert(join_path(path, name));
    }
  }
  return found;
}

PathSet expand_names(const Strings& names) {
  const auto root = search_roots({Glob{.names = names}}).front();
  PathSet paths{root};
  for (size_t i = root == "/" ? 0 : std::ranges::count(root, '/'); i < names.size(); ++i) {
    paths = one_level_down(paths, names[i]);
  }
  return paths;
}

}  // namespace

Strings find_paths(const std::vector<Glob>& globs) {
  PathSet found;
  for (const auto& glob : globs) {
    for (const auto& path : expand_names(glob.names)) {
      if (glob.negated) {
        found.erase(path);
      } else if (file_info(path)) {
        found.insert(path);
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace wheelmill::agent
