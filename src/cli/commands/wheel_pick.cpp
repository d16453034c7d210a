#include "cli/commands/wheel_pick.hpp"

#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "wheel/packaging/pick.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::cli {
namespace {

constexpr size_t most_reasons_shown = 8;

struct PickArguments {
  index::Sources sources;
  std::string python;
  std::string project;
  Strings architectures;
  bool json = false;
};

Result<Strings> wheels_of_one_project(const index::Sources& sources, const std::string& wanted) {
  std::map<std::string, Strings> projects;
  for (const auto& file : TRY(index::list_files(sources))) {
    const auto name = wheel::parse_name(file.name);
    if (name) {
      projects[wheel::normal_project(name->project)].push_back(file.path);
    } else if (file.name.ends_with(".whl")) {
      print_warning(name.error());
    }
  }
  if (projects.empty()) return no_wheels_in(sources);
  if (wanted.empty() && projects.size() == 1) return projects.begin()->second;
  if (const auto found = projects.find(wheel::normal_project(wanted)); found != projects.end())
    return found->second;
  Strings names;
  for (const auto& [name, paths] : projects) names.push_back(name);
  return (wanted.empty() ? fail("there are wheels of several projects")
                         : fail("there is no wheel of {}", wanted))
      .help("--project takes one of {}", wheel::some_of(names, 20));
}

std::string why_none_fits(const wheel::Choice& choice, const wheel::Environment& environment) {
  std::vector<std::pair<std::string, Strings>> reasons;  // Each reason with its files, closest match first.
  for (const auto& [path, reason] : choice.rejected) {
    auto found = std::ranges::find(reasons, reason, &decltype(reasons)::value_type::first);
    (found == reasons.end() ? reasons.emplace_back(reason, Strings()) : *found)
        .second.push_back(file_name(path));
  }
  auto text = render(fail("no wheel fits {}", to_text(environment)).error());
  for (size_t i = 0; i < std::min(reasons.size(), most_reasons_shown); ++i) {
    const auto& [reason, files] = reasons[i];
    text += fmt::format("  {}{}: {}\n", files.front(),
                        files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "", reason);
  }
  if (reasons.size() > most_reasons_shown) text += "  --json lists the others\n";
  return text;
}

Result<int> pick_wheel(const PickArguments& arguments) {
  const auto paths = TRY(wheels_of_one_project(TRY(complete_sources(arguments.sources)), arguments.project));
  auto python = arguments.python.empty() ? environment_value("VIRTUAL_ENV") : arguments.python;
  const auto environment = TRY(wheel::read_environment(python.empty() ? "python3" : python));
  const auto choice = TRY(wheel::pick(paths, environment, arguments.architectures));
  if (arguments.json) {
    json::Array rejected;
    for (const auto& [path, reason] : choice.rejected)
      rejected.emplace_back(json::Object{{"file", path}, {"reason", reason}});
    TRY(print_json(json::Object{{"file", choice.path.empty() ? json::Value() : json::Value(choice.path)},
                                {"environment", to_text(environment)},
                                {"rejected", rejected}}));
  } else if (choice.path.empty()) {
    print_to_stderr(why_none_fits(choice, environment));
  } else {
    TRY(print(choice.path + "\n"));
  }
  return choice.path.empty() ? exit_failure : exit_success;
}

}  // namespace

Command wheel_pick_command() {
  const auto arguments = std::make_shared<PickArguments>();
  return {
      .name = "pick",
      .description = "Print the wheel that fits a Python environment, or explain why none does",
      .options = with_source_options(
          arguments->sources,
          {{"--python", "PYTHON", "A Python interpreter or a virtual environment; by default the active one",
            &arguments->python},
           {"--project", "NAME", "The project to pick from, if there are wheels of several",
            &arguments->project},
           {"--arch", "LIST", "The GPU architectures that the wheel must support, such as 9.0",
            &arguments->architectures},
           {"--json", "", "Print JSON", &arguments->json}}),
      .examples = {{"Find the wheel in dist that fits a virtual environment", "dist --python .venv"}},
      .run = [arguments] { return pick_wheel(*arguments); },
  };
}

}  // namespace wheelmill::cli
