// `wheelmill rerun`: runs a past run's workflow again on the same source. With --failed, it resumes the run
// and keeps the cells that succeeded.
#include "cli/options/saved_options.hpp"
#include "cli/terminal/terminal_run.hpp"

namespace wheelmill::cli {
namespace {

struct RerunArguments : app::Arguments {
  std::string run;
  bool failed = false;
};

Result<int> run_again(RerunArguments& arguments) {
  const auto run = TRY(app::open_run(arguments.run));
  const auto& id = run.directory.id();
  if (run.tally.is_running)
    return fail("run {} is still running", id).help("`wheelmill logs {} --follow` shows its progress", id);
  if (arguments.failed && !run.tally.has_work_left()) {
    return fail("no job of run {} failed or was cancelled", id).help("omit --failed to run all jobs again");
  }
  const auto recipe = TRY(store::load_recipe(run.directory.recipe()));
  TRY(follow_recipe(recipe, arguments));
  const app::Rerun rerun{run, recipe, arguments.failed};
  return run_in_terminal(arguments, &rerun);
}

}  // namespace

Command rerun_command() {
  const auto arguments = std::make_shared<RerunArguments>();
  std::vector<Option> options{
      {"run", "RUN", "A run number; by default the latest run", &arguments->run},
      {"--failed", "", "Resume the run: keep the cells that succeeded, with their outputs and artifacts",
       &arguments->failed}};
  for (auto& option : rerun_options_for(*arguments)) options.push_back(std::move(option));
  return {
      .name = "rerun",
      .description = "Repeat or resume a past run; later edits to the code are not used",
      .options = std::move(options),
      .examples = {{"Resume the latest run, with fewer parallel compiles", "--failed --cpus 4"}},
      .run = [arguments] { return run_again(*arguments); },
  };
}

}  // namespace wheelmill::cli
