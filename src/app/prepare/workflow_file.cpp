#include "app/prepare/workflow_file.hpp"

#include "base/files.hpp"
#include "base/suggestions.hpp"

namespace wheelmill::app {
namespace {

constexpr std::string_view workflows = "/.github/workflows";

Result<std::string> find_path(const std::string& given, const std::string& here) {
  auto path = normal_path(join_path(here, given));
  if (!given.empty() && file_info(path) && !is_directory(path)) return path;

  const bool names_directory = given.empty() || is_directory(path);
  const auto root = root_around(names_directory ? path : here);
  const auto directory = root + std::string(workflows);
  const auto names = root.empty() ? Strings{} : yaml_names_in(directory);
  for (const auto& name : names) {
    if (name == given || name.substr(0, name.rfind('.')) == given) return join_path(directory, name);
  }
  if (names_directory && names.size() == 1) return join_path(directory, names.front());

  if (names.empty() && names_directory) {
    return fail("there is no workflow in {}{}", root.empty() ? path : root, workflows)
        .help("pass the path of a workflow file");
  }
  if (names.empty()) return fail("there is no file {}", given);
  if (names_directory)
    return fail("{} has several workflows", root).help("name one of {}", list_of(names, "or"));
  return fail("there is no workflow {}", given)
      .help("{}", offer_choices(file_name(given), names, "workflows"));
}

}  // namespace

Strings yaml_names_in(const std::string& directory) {
  auto names = list_directory(directory).value_or(Strings{});
  std::erase_if(names, [&](const auto& name) {
    return !has_yaml_extension(name) || !is_file(join_path(directory, name));
  });
  return names;
}

std::string root_around(std::string directory) {
  for (; directory != "/"; directory = parent_path(directory)) {
    if (link_info(directory + "/.git") || is_directory(directory + std::string(workflows))) return directory;
  }
  return {};
}

Result<WorkflowFile> find_workflow_file(const std::string& given, const std::string& here) {
  WorkflowFile file{TRY(find_path(given, here)), given};
  const auto directory = parent_path(file.path);
  file.root = directory.ends_with(workflows) ? parent_path(parent_path(directory)) : root_around(here);
  if (!file.root.empty() && is_within(file.path, file.root))
    file.name = file.path.substr(file.root.size() + 1);
  return file;
}

Result<WorkflowFile> find_workflow_at(const std::string& given, const std::string& here) {
  const auto path = normal_path(join_path(here, given));
  if (!is_directory(path) || is_directory(path + std::string(workflows)) || path.ends_with("/.github"))
    return find_workflow_file(given, here);
  const auto names = yaml_names_in(path);
  if (names.size() == 1) return find_workflow_file(join_path(given, names.front()), here);
  if (names.empty()) return fail("there is no workflow in {}", given);
  return fail("{} has several workflows, but only one can run", given)
      .help("name one of {}", list_of(names, "or"));
}

}  // namespace wheelmill::app
