// `wheelmill runs`: lists past runs, or shows the summary of one.
#include "app/runs/past_run.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"
#include "report/terminal/history_view.hpp"
#include "report/terminal/summary.hpp"

namespace wheelmill::cli {
namespace {

struct RunsArguments {
  std::string run;
  std::string limit = "20";
  bool json = false;
};

Result<int> show_run(const RunsArguments& arguments) {
  const auto run = TRY(app::open_run(arguments.run));
  TRY(arguments.json
          ? print_json(report::summary_json(run.tally))
          : print(report::format_start(run.tally.start) + report::format_summary(run.tally, run.directory)));
  return exit_success;
}

Result<int> list_runs(const RunsArguments& arguments) {
  const auto limit = parse_integer(arguments.limit).value_or(0);
  if (limit < 1) return fail("invalid --limit \"{}\": expected a number, 1 or more", arguments.limit);
  const auto runs = TRY(app::listed_runs(limit));
  TRY(arguments.json ? print_json(report::runs_json(runs)) : print(report::format_runs(runs)));
  return exit_success;
}

}  // namespace

Command runs_command() {
  const auto arguments = std::make_shared<RunsArguments>();
  return {
      .name = "runs",
      .description = "List past runs, or show the summary of one",
      .options = {{"run", "RUN", "A run number, or latest", &arguments->run},
                  {"--limit", "N", "How many runs to list; by default 20", &arguments->limit},
                  {"--json", "", "Print JSON", &arguments->json}},
      .examples = {{"List the last five runs", "--limit 5"},
                   {"Show the summary of the latest run", "latest"}},
      .run = [arguments] { return arguments->run.empty() ? list_runs(*arguments) : show_run(*arguments); },
  };
}

}  // namespace wheelmill::cli
