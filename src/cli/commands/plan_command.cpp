// `wheelmill plan`: shows the jobs and cells that would run, and why others would not.
#include "check/cells/kernel_groups.hpp"
#include "cli/preparation.hpp"
#include "cli/terminal/show_findings.hpp"
#include "report/terminal/plan_view.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

Result<int> show_plan(const Arguments& arguments) {
  const auto prepared = prepare(arguments);
  if (!prepared) return exit_cannot_start;
  const auto& workflow = prepared->loaded.workflow;
  const auto& event = prepared->occasion.event.name;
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
  const auto arguments = std::make_shared<Arguments>();
  return {"plan", "Show the jobs and cells that would run, and why others would not", options_for(*arguments),
          [arguments] { return show_plan(*arguments); }};
}

}  // namespace wheelmill::cli
