#include "app/runs/recipes.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"
#include "run/log/masker.hpp"

namespace wheelmill::app {
namespace {

std::string key_in(const std::string& item) { return item.substr(0, item.find('=')); }

}  // namespace

store::Recipe make_recipe(Arguments arguments, const Preparation& prepared, const SaveOptions& save_options) {
  store::Recipe recipe{.current_directory = current_directory().value_or("/"),
                       .workflow_path = prepared.file.path,
                       .workflow_name = prepared.file.name,
                       .files = prepared.definition.files(),
                       .source = prepared.source,
                       .base_commit = prepared.trigger_context.base_commit,
                       .first_run = prepared.trigger_context.run_id,
                       .attempt = prepared.trigger_context.attempt,
                       .rehearsal_run = prepared.run_number,
                       .started_ms = prepared.started_ms};
  const auto is_token = [](const auto& item) { return equal_ignoring_case(key_in(item), "GITHUB_TOKEN"); };
  for (const auto& [name, value] : prepared.options.secrets) {
    if (!is_token(name) || std::ranges::any_of(arguments.secrets, is_token))
      recipe.withheld["--secret"].push_back(name);
  }
  std::erase_if(arguments.secrets, [](const auto& item) { return item.contains('='); });

  const auto masker = run::masker_of(prepared.options.secrets);
  for (const auto& [name, items] : {std::pair{"--env", &arguments.environment},
                                    {"--var", &arguments.variables},
                                    {"--input", &arguments.inputs}}) {
    for (const auto& item : std::exchange(*items, {})) {
      if (masker.finds_secret(item.substr(item.find('=') + 1))) {
        recipe.withheld[name].push_back(key_in(item));
      } else {
        items->push_back(item);
      }
    }
  }
  recipe.options = save_options(std::move(arguments));
  return recipe;
}

Result<SavedOptions> enter_past_run(const store::Recipe& recipe, Arguments& arguments) {
  const auto here = TRY(current_directory());
  for (auto* paths : {&arguments.secret_files, &arguments.mounts}) {
    for (auto& path : *paths) path = absolute_path(path, here);
  }
  if (chdir(recipe.current_directory.c_str()) != 0 && chdir(recipe.source.directory.c_str()) != 0) {
    return fail_errno("enter the run's repository,", recipe.source.directory);
  }
  auto stored = recipe.options;
  // Secrets are read again from their files and environment variables, if those still exist.
  std::erase_if(stored["--secret-file"],
                [](const auto& file) { return !is_file(file) || file.starts_with("/dev/"); });
  std::erase_if(stored["--secret"], [](const auto& name) {
    return !current_environment().contains(name) && !current_environment().contains(to_upper(name));
  });
  return stored;
}

Strings options_to_repeat(const store::Recipe& recipe, const Arguments& arguments) {
  Strings options;
  for (const auto& [option, keys] : recipe.withheld) {
    for (const auto& key : keys) {
      const auto spells_it_out = [&](const auto& item) {
        return item.contains('=') && equal_ignoring_case(key_in(item), key);
      };
      if (option != "--secret" || std::ranges::any_of(arguments.secrets, spells_it_out))
        options.push_back(fmt::format("{} {}=...", option, key));
    }
  }
  return options;
}

Result<> check_withheld(const store::Recipe& recipe, const Arguments& arguments, const StringMap& secrets) {
  const std::map<std::string, StringMap> given{{"--secret", secrets},
                                               {"--env", TRY(parse_map(arguments.environment, "--env"))},
                                               {"--var", TRY(parse_map(arguments.variables, "--var"))},
                                               {"--input", TRY(parse_map(arguments.inputs, "--input"))}};
  Strings missing;
  for (const auto& [option, keys] : recipe.withheld) {
    for (const auto& key : keys) {
      if (!given.contains(option) || !given.at(option).contains(key))
        missing.push_back(fmt::format("{} {}=...", option, key));
    }
  }
  if (missing.empty()) return {};
  return fail("the run used secrets, which are not stored").help("pass them again: {}", join(missing, " "));
}

}  // namespace wheelmill::app
