#include "cli/options/check_targets.hpp"

#include <map>
#include <set>

#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "check/check.hpp"

namespace wheelmill::cli {
namespace {

void add_yaml_files(const std::string& directory, Strings& files) {
  for (const auto& name : app::yaml_names_in(directory)) files.push_back(join_path(directory, name));
}

void add_action_files(const std::string& directory, int depth, Strings& files) {
  for (const auto& name : list_directory(directory).value_or(Strings())) {
    const auto path = join_path(directory, name);
    if (check::is_action_file(path) && is_file(path)) files.push_back(path);
    if (depth == 0 || name == "node_modules" || name.ends_with(".yml")) continue;
    if (const auto info = link_info(path); info && info->kind == FileKind::directory)
      add_action_files(path, depth - 1, files);
  }
}

Strings files_in_directory(const std::string& directory) {
  constexpr int deepest_action = 4;
  Strings files;
  const auto github = file_name(directory) == ".github" ? directory : join_path(directory, ".github");
  if (!is_directory(github) && !link_info(join_path(directory, ".git"))) {
    add_yaml_files(directory, files);
    return files;
  }
  add_yaml_files(github + "/workflows", files);
  add_action_files(github, deepest_action, files);
  if (github != directory) add_action_files(directory, 0, files);
  return files;
}

}  // namespace

Result<std::vector<CheckTarget>> find_check_targets(const Strings& paths, const std::string& here) {
  const auto around = paths.empty() ? app::root_around(here) : "";
  if (paths.empty() && around.empty()) {
    return fail("there is no workflow in {}/.github/workflows", here)
        .help("pass the path of a workflow file");
  }
  std::vector<CheckTarget> targets;
  std::set<std::string> seen;
  StringMap roots;
  for (const auto& given : paths.empty() ? Strings{around} : paths) {
    const auto path = normal_path(join_path(here, given));
    if (given.empty() || !file_info(path)) return fail("there is no file \"{}\"", given);
    const auto files = is_directory(path) ? files_in_directory(path) : Strings{path};
    if (files.empty())
      return fail("there is no workflow in {}", given).help("pass the path of a workflow file");
    for (const auto& file : files) {
      if (!seen.insert(file).second) continue;
      const auto [root, is_new] = roots.try_emplace(parent_path(file));
      if (is_new) root->second = app::root_around(root->first);
      const bool is_below = !given.starts_with('/') || paths.empty();
      const auto name = is_below && here != "/" && is_within(file, here)
                            ? file.substr(here.size() + 1)
                            : normal_path(given + file.substr(path.size()));
      targets.push_back({file, name, root->second});
    }
  }
  return targets;
}

}  // namespace wheelmill::cli
