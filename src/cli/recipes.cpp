#include "cli/recipes.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/process.hpp"
#include "run/log/masker.hpp"

namespace wheelmill::cli {
namespace {

// They concern one sitting, and are not stored.
constexpr std::array passing_options{"--json", "--logs", "--pause-on-failure"};
// What a rerun may need to change or to give again.
constexpr std::array further_rerun_options{
    "--secret",       "--secret-file", "--parallel",     "--mount",  "--runner", "--backend", "--image",
    "--allow-option", "--drop-option", "--allow-docker", "--strict", "--env",    "--var",     "--input"};

// "--job" of "-j,--job".
std::string long_name(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

bool is_among(const auto& names, const Option& option) {
  return std::ranges::count(names, long_name(option)) > 0;
}

bool can_change_in_rerun(const Option& option) {
  return is_among(further_rerun_options, option) || is_compile_flag(long_name(option));
}

std::string key_in(const std::string& item) { return item.substr(0, item.find('=')); }

}  // namespace

store::Recipe make_recipe(Arguments arguments, const Preparation& prepared) {
  store::Recipe recipe{.current_directory = current_directory().value_or("/"),
                       .workflow_path = prepared.file.path,
                       .workflow_name = prepared.file.name,
                       .files = prepared.definition.files(),
                       .source = prepared.source,
                       .base_commit = prepared.occasion.base_commit,
                       .first_run = prepared.occasion.run_id,
                       .first_started_ms = prepared.started_ms,
                       .attempt = prepared.occasion.attempt};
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
  for (const auto& option : run_options_for(arguments)) {
    if (is_among(passing_options, option) || is_unsaved_compile_flag(long_name(option))) continue;
    auto& values = recipe.options[long_name(option)];
    if (auto* const* flag = std::get_if<bool*>(&option.target); flag != nullptr && **flag) values = {"true"};
    if (auto* const* text = std::get_if<std::string*>(&option.target)) values = {**text};
    if (auto* const* list = std::get_if<Strings*>(&option.target)) values = **list;
  }
  return recipe;
}

std::vector<Option> rerun_options_for(Arguments& arguments) {
  auto options = run_options_for(arguments);
  std::erase_if(options, [](const Option& option) {
    return !is_among(passing_options, option) && !can_change_in_rerun(option);
  });
  return options;
}

Result<> follow_recipe(const store::Recipe& recipe, Arguments& arguments) {
  const auto here = TRY(current_directory());
  for (auto* paths : {&arguments.secret_files, &arguments.mounts}) {
    for (auto& path : *paths) path = absolute_path(path, here);
  }
  if (chdir(recipe.current_directory.c_str()) != 0 && chdir(recipe.source.directory.c_str()) != 0) {
    return fail_errno("enter the run's repository,", recipe.source.directory);
  }
  auto stored = recipe.options;
  // Secrets are read again from where they came, if they are still there.
  std::erase_if(stored["--secret-file"],
                [](const auto& file) { return !is_file(file) || file.starts_with("/dev/"); });
  std::erase_if(stored["--secret"], [](const auto& name) {
    return !current_environment().contains(name) && !current_environment().contains(to_upper(name));
  });
  for (const auto& option : run_options_for(arguments)) {
    const auto& values = stored[long_name(option)];
    if (values.empty()) continue;
    if (auto* const* flag = std::get_if<bool*>(&option.target)) **flag = true;
    if (auto* const* text = std::get_if<std::string*>(&option.target);
        text != nullptr && ((*text)->empty() || !can_change_in_rerun(option))) {
      **text = values.front();
    }
    if (auto* const* list = std::get_if<Strings*>(&option.target))
      (*list)->insert((*list)->begin(), values.begin(), values.end());
  }
  return {};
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
  return fail("the run had secrets, and they are not stored").help("pass them again: {}", join(missing, " "));
}

}  // namespace wheelmill::cli
