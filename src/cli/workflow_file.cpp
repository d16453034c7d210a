#include "cli/workflow_file.hpp"

#include "base/files.hpp"
#include "expr/wording.hpp"

namespace wheelmill::cli {
namespace {

constexpr std::string_view workflows = "/.github/workflows";

Result<std::string> find_path(const std::string& given, const std::string& here) {
  auto path = normal_path(join_path(here, given));
  if (!given.empty() && file_info(path) && !is_folder(path)) return path;

  const bool names_folder = given.empty() || is_folder(path);
  const auto root = root_around(names_folder ? path : here);
  const auto folder = root + std::string(workflows);
  const auto names = root.empty() ? Strings{} : yaml_names_in(folder);
  for (const auto& name : names) {
    if (name == given || name.substr(0, name.rfind('.')) == given) return join_path(folder, name);
  }
  if (names_folder && names.size() == 1) return join_path(folder, names.front());

  if (names.empty() && names_folder) {
    return fail("there is no workflow in {}{}", root.empty() ? path : root, workflows)
        .help("name the workflow's file");
  }
  if (names.empty()) return fail("there is no file {}", given);
  if (names_folder)
    return fail("{} has several workflows", root).help("name one of {}", expr::list_of(names, "or"));
  return fail("there is no workflow {}", given)
      .help("{}", expr::offer_choices(file_name(given), names, "workflows"));
}

}  // namespace

Strings yaml_names_in(const std::string& folder) {
  auto names = list_folder(folder).value_or(Strings{});
  std::erase_if(names, [&](const auto& name) {
    return !has_yaml_extension(name) || !is_file(join_path(folder, name));
  });
  return names;
}

std::string root_around(std::string folder) {
  for (; folder != "/"; folder = parent_path(folder)) {
    if (link_info(folder + "/.git") || is_folder(folder + std::string(workflows))) return folder;
  }
  return {};
}

Result<WorkflowFile> find_workflow_file(const std::string& given, const std::string& here) {
  WorkflowFile file{TRY(find_path(given, here)), given};
  const auto folder = parent_path(file.path);
  file.root = folder.ends_with(workflows) ? parent_path(parent_path(folder)) : root_around(here);
  if (!file.root.empty() && is_within(file.path, file.root))
    file.name = file.path.substr(file.root.size() + 1);
  return file;
}

Result<WorkflowFile> find_workflow_at(const std::string& given, const std::string& here) {
  const auto path = normal_path(join_path(here, given));
  if (!is_folder(path) || is_folder(path + std::string(workflows)) || path.ends_with("/.github"))
    return find_workflow_file(given, here);
  const auto names = yaml_names_in(path);
  if (names.size() == 1) return find_workflow_file(join_path(given, names.front()), here);
  if (names.empty()) return fail("there is no workflow in {}", given);
  return fail("{} has several workflows, and a run takes one", given)
      .help("name one of {}", expr::list_of(names, "or"));
}

}  // namespace wheelmill::cli
