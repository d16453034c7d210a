#include "app/config/pyproject.hpp"

#include "app/config/toml_file.hpp"
#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "base/optional_file.hpp"

namespace wheelmill::app {
namespace {

Result<Strings> texts_at(const toml::table& root, std::string_view path) {
  const auto* node = root.at_path(path).node();
  Strings texts;
  if (node == nullptr) return texts;
  if (!node->is_array()) return fail("expected a list").at(span_of(node->source()));
  for (const auto& item : *node->as_array()) texts.push_back(TRY(text_of(item)));
  return texts;
}

Result<scaffold::Declared> read_pyproject(const std::string& file) {
  scaffold::Declared declared;
  if (!TRY(optional_file_exists(file))) return declared;
  TRY(read_toml(file, TRY(read_file(file)), [&](const toml::table& root) -> Result<> {
    const auto text = [&](std::string_view path) { return root.at_path(path).value_or(std::string()); };
    declared = {.name = text("project.name"),
                .version = text("project.version"),
                .python = text("project.requires-python"),
                .backend = text("build-system.build-backend"),
                .build_requirements = TRY(texts_at(root, "build-system.requires")),
                .requirements = TRY(texts_at(root, "project.dependencies"))};
    return {};
  }));
  return declared;
}

}  // namespace

Result<scaffold::Extension> extension_in(const std::string& directory) {
  const auto root = root_around(directory);
  return scaffold::read_extension(directory, root.empty() ? directory : root,
                                  TRY(read_pyproject(join_path(directory, "pyproject.toml"))));
}

}  // namespace wheelmill::app
