// `wheelmill plan`: shows the jobs and cells that would run, and why others would not.
#include "app/prepare/preparation.hpp"
#include "check/cells/kernel_groups.hpp"
#include "cli/options/run_options.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/show_findings.hpp"
#include "report/terminal/plan_view.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

Result<int> show_plan(const app::Arguments& arguments) {
  const auto prepared = app::prepare(arguments, print_to_stderr);
  if (!prepared) return exit_cannot_start;
  const auto& workflow = prepared->loaded.workflow;
  const auto& event = prepared->trigger_context.event.name;
  auto obstacles = prepared->obstacles();
  const auto settings = arguments.no_compile_cache ? std::nullopt : check_settings_of(*prepared);
  const auto groups = settings ? check::kernel_groups(prepared->plan, settings->options.axes)
                               : std::vector<check::KernelGroup>();
  if (arguments.json) {
    TRY(print_json(report::plan_json(prepared->plan, groups, event, obstacles)));
  } else {
    const auto title = report::printable(workflow.name.empty() ? workflow.file : workflow.name);
    TRY(print(fmt::format("{}, on {} of {}\n{}", title, event, prepared->source.ref,
                          report::format_plan(prepared->plan, groups))));
    for (const auto& replaced : prepared->replacements.applied()) {
      TRY(print(fmt::format("wheelmill.toml: {}\n", report::printable(store::describe(replaced)))));
    }
  }
  for (auto& obstacle : obstacles) {
    obstacle.message = "`run` would stop: " + obstacle.message;
    prepared->report(obstacle, "warning");
  }
  return exit_success;
}

}  // namespace

Command plan_command() {
  const auto arguments = std::make_shared<app::Arguments>();
  return {
      .name = "plan",
      .description = "Show which jobs would run, and why the others would be skipped",
      .options = plan_options_for(*arguments),
      .examples = {{"Show the jobs that pushing a tag would start",
                    "wheels --event push --ref refs/tags/v1.0"}},
      .run = [arguments] { return show_plan(*arguments); },
  };
}

}  // namespace wheelmill::cli
