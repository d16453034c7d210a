// `wheelmill artifacts`: lists a run's artifacts, and copies them out.
#include "app/runs/past_run.hpp"
#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"
#include "report/terminal/summary.hpp"
#include "report/terminal/table.hpp"
#include "store/trees.hpp"

namespace wheelmill::cli {
namespace {

struct ArtifactsArguments {
  std::string run;
  std::string name;
  std::string output;
  bool json = false;
};

Result<> keep_only(report::Tally& tally, const std::string& name) {
  if (!tally.artifacts.contains(name)) {
    Strings names;
    for (const auto& [known, artifact] : tally.artifacts) names.push_back(known);
    return fail("run {} has no artifact \"{}\"", tally.start.id, name)
        .help("{}", offer_choices(name, names, "artifacts"));
  }
  std::erase_if(tally.artifacts, [&](const auto& item) { return item.first != name; });
  return {};
}

Result<int> show_artifacts(const ArtifactsArguments& arguments) {
  auto run = TRY(app::open_run(arguments.run));
  if (!arguments.name.empty()) TRY(keep_only(run.tally, arguments.name));
  std::vector<Strings> rows;
  for (auto& [name, artifact] : run.tally.artifacts) {
    artifact.directory = join_path(run.directory.artifacts(), name);
    if (!arguments.output.empty()) {
      const auto target = arguments.name.empty() ? join_path(arguments.output, name) : arguments.output;
      TRY(store::copy_tree(std::exchange(artifact.directory, target), target, store::Copy::bytes));
    }
    for (const auto& file : artifact.files)
      rows.push_back({name, format_size(file.size), join_path(artifact.directory, file.path)});
  }
  if (arguments.json) {
    TRY(print_json(
        json::Object{{"id", run.directory.id()}, {"artifacts", report::artifacts_json(run.tally)}}));
  } else {
    TRY(print(rows.empty() ? fmt::format("Run {} has no artifacts.\n", run.directory.id())
                           : report::format_table(rows)));
  }
  return exit_success;
}

}  // namespace

Command artifacts_command() {
  const auto arguments = std::make_shared<ArtifactsArguments>();
  return {
      .name = "artifacts",
      .description = "List a run's artifacts, or copy them to a directory",
      .options = {{"run", "RUN", "A run number; by default the latest run", &arguments->run},
                  {"--name", "NAME", "List or copy only this artifact", &arguments->name},
                  {"-o,--output", "DIRECTORY",
                   "Copy each artifact to DIRECTORY/NAME; with --name, copy to DIRECTORY itself",
                   &arguments->output},
                  {"--json", "", "Print JSON", &arguments->json}},
      .examples = {{"Copy the latest run's artifacts into dist", "--output dist"}},
      .run = [arguments] { return show_artifacts(*arguments); },
  };
}

}  // namespace wheelmill::cli
