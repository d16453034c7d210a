// `wheelmill plan`: shows the jobs and cells that would run, and what would stop them.
#include <algorithm>

#include "app/preflight/compute.hpp"
#include "app/preflight/preflight.hpp"
#include "cli/options/run_options.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/show_findings.hpp"
#include "cli/terminal/signals.hpp"
#include "report/terminal/plan_view.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

struct PlanArguments {
  app::Arguments common;
  bool compute = false;
};

// Says which cells are missing from the plan, and how to get them.
std::string format_unknown_cells(const app::Preparation& prepared, const app::Computed& computed) {
  std::string text;
  const auto jobs = app::find_computing_jobs(prepared);
  if (!std::ranges::includes(computed.ran, jobs.cheap)) {
    text += fmt::format(
        "Some cells depend on the outputs of other jobs. To see them, pass --compute, which runs {} in the "
        "sandbox\n",
        join({jobs.cheap.begin(), jobs.cheap.end()}, ", "));
  }
  for (const auto& refusal : jobs.refusals) text += refusal + "\n";
  return text;
}

Result<> print_plan(const app::Preparation& prepared, const app::Preflight& preflight,
                    const app::Computed& computed) {
  const auto& workflow = prepared.loaded.workflow;
  auto text = fmt::format("{}, on {} of {}\n",
                          report::printable(workflow.name.empty() ? workflow.file : workflow.name),
                          prepared.trigger_context.event.name, prepared.source.ref);
  text += report::format_plan(prepared.plan, preflight.groups);
  text += format_unknown_cells(prepared, computed);
  for (const auto& replaced : prepared.replacements.applied())
    text += fmt::format("wheelmill.toml: {}\n", report::printable(store::describe(replaced)));
  if (preflight.obstacles.empty()) text += "No obstacle was found in these cells\n";
  return print(text + report::format_obstacles(preflight.obstacles));
}

Result<int> show_plan(const PlanArguments& arguments) {
  const auto prepared = app::prepare(arguments.common, print_to_stderr);
  if (!prepared) return exit_cannot_start;
  // `run` decides whether to start before it has computed any matrix.
  const auto refusals = prepared->obstacles();

  app::Computed computed;
  if (arguments.compute && prepared->obstacles_outside_jobs().empty()) {
    const Signals signals;
    auto result = app::compute_matrices(arguments.common, *prepared, signals.interruption());
    if (signals.interruption().cancel.stop_requested()) return exit_interrupted;
    if (!result) {
      prepared->report(result.error());
      return exit_cannot_start;
    }
    computed = *std::move(result);
  }

  const auto settings = check_settings_of(*prepared);
  const auto preflight =
      app::run_preflight(*prepared, settings ? settings->options.axes : check::AxisNames());
  if (arguments.common.json) {
    TRY(print_json(report::plan_json(prepared->plan, preflight.groups, prepared->trigger_context.event.name,
                                     refusals, preflight.obstacles)));
  } else {
    TRY(print_plan(*prepared, preflight, computed));
  }
  for (const auto& failure : computed.failures) prepared->report(failure);
  return computed.failures.empty() ? exit_success : exit_failure;
}

}  // namespace

Command plan_command() {
  const auto arguments = std::make_shared<PlanArguments>();
  auto options = plan_options_for(arguments->common);
  options.push_back({"--compute", "",
                     "Run the cheap jobs that compute matrices in the sandbox, and show their cells",
                     &arguments->compute});
  return {
      .name = "plan",
      .description = "Show which jobs would run, and what would stop them",
      .options = std::move(options),
      .examples = {{"Show the jobs that pushing a tag would start",
                    "wheels --event push --ref refs/tags/v1.0"},
                   {"Show the cells of a computed matrix that have a runner",
                    "wheels --compute --only-runnable"}},
      .run = [arguments] { return show_plan(*arguments); },
  };
}

}  // namespace wheelmill::cli
