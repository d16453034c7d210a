#include "cli/options/saved_options.hpp"

#include <algorithm>
#include <array>

#include "cli/options/run_options.hpp"

namespace wheelmill::cli {
namespace {

// These options apply to one invocation, and are not saved for `rerun`.
constexpr std::array per_invocation_options{"--json", "--logs", "--pause-on-failure"};
// The options that the user may need to change, or to give again, in a rerun.
constexpr std::array further_rerun_options{
    "--secret", "--secret-file",  "--parallel",      "--mount",        "--runner",     "--backend",
    "--image",  "--allow-option", "--drop-option",   "--allow-docker", "--strict",     "--env",
    "--var",    "--input",        "--only-runnable", "--no-sandbox",   "--allow-root", "--compile-on"};

// Returns "--job" for "-j,--job".
std::string long_name(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

bool is_among(const auto& names, const Option& option) {
  return std::ranges::count(names, long_name(option)) > 0;
}

bool can_change_in_rerun(const Option& option) {
  return is_among(further_rerun_options, option) || app::is_compile_flag(long_name(option)) ||
         long_name(option).starts_with("--remote");
}

}  // namespace

app::SavedOptions save_options(app::Arguments arguments) {
  app::SavedOptions saved;
  for (const auto& option : run_options_for(arguments)) {
    if (is_among(per_invocation_options, option) || app::is_unsaved_compile_flag(long_name(option))) continue;
    auto& values = saved[long_name(option)];
    if (auto* const* flag = std::get_if<bool*>(&option.target); flag != nullptr && **flag) values = {"true"};
    if (auto* const* text = std::get_if<std::string*>(&option.target)) values = {**text};
    if (auto* const* list = std::get_if<Strings*>(&option.target)) values = **list;
  }
  return saved;
}

Result<> follow_recipe(const store::Recipe& recipe, app::Arguments& arguments) {
  auto stored = TRY(app::enter_past_run(recipe, arguments));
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

std::vector<Option> rerun_options_for(app::Arguments& arguments) {
  auto options = run_options_for(arguments);
  std::erase_if(options, [](const Option& option) {
    return !is_among(per_invocation_options, option) && !can_change_in_rerun(option);
  });
  return options;
}

}  // namespace wheelmill::cli
