// `wheelmill shell`: opens a shell in the directory that a failed job left, with the failed step's
// environment.
#include <unistd.h>

#include "agent/outer/cache_directory.hpp"
#include "app/gc.hpp"
#include "app/prepare/argument_files.hpp"
#include "backend/session.hpp"
#include "base/files.hpp"
#include "cli/options/run_and_job.hpp"
#include "cli/options/saved_options.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/signals.hpp"
#include "cli/terminal/terminal.hpp"
#include "report/terminal/table.hpp"
#include "run/job/failure_context.hpp"

namespace wheelmill::cli {
namespace {

struct ShellArguments {
  RunAndJob choice;
  std::string script;
};

Result<const report::JobTally*> choose_failed_job(const app::OpenRun& run, const std::string& choice) {
  size_t chosen = 0;
  size_t failed = 0;
  bool any_left_files = false;
  std::vector<const report::JobTally*> left;
  for (const auto& job : run.tally.jobs) {
    if (!is_chosen(job.cell, choice)) continue;
    ++chosen;
    if (!job.finished ||
        (job.finished->conclusion != store::Conclusion::failure && job.finished->left_directory.empty()))
      continue;
    ++failed;
    any_left_files |= !job.finished->left_directory.empty();
    if (job.finished->is_remote ? !job.finished->left_directory.empty()
                                : is_directory(job.finished->left_directory))
      left.push_back(&job);
  }
  const auto& id = run.directory.id();
  if (left.size() == 1) return left.front();
  if (chosen == 0) return no_such_job(run.tally, choice);
  if (failed == 0) {
    return fail("no step {}failed in run {}", choice.empty() ? "" : fmt::format("of \"{}\" ", choice), id)
        .help("a job's files are kept only if the job fails");
  }
  if (left.empty() && !any_left_files) {
    return fail("the job left no files")
        .help(
            "a job's files are kept when a step fails, unless the job runs on Windows or `failed_jobs` is 0");
  }
  if (left.empty()) {
    return fail("the job's files are gone")
        .help(
            "only the files of the last {} with a failed step are kept, until `cache gc`. `wheelmill rerun "
            "{} --failed` creates them again",
            count_of(run.settings.failed_jobs, "job"), id);
  }
  return fail("several cells failed")
      .help("choose one by its number, as in `wheelmill shell {} {}`: {}", id, left.front()->cell.job + 1,
            list_cells(left));
}

Result<backend::Offer> offer_of(const backend::Runners& runners, const std::string& name) {
  if (name.empty()) return runners.usual;
  for (const auto& [label, runner] : runners.mapped) {
    if (runner.name == name) return runner.offer;
  }
  return fail("the job ran on the runner \"{}\", which is no longer configured", name);
}

Result<int> enter_job(const ShellArguments& arguments) {
  const Signals signals;
  const auto choice = arguments.choice.resolved();
  const auto run = TRY(app::open_run(choice.run));
  const auto& job = *TRY(choose_failed_job(run, choice.job));

  const auto recipe = TRY(store::load_recipe(run.directory.recipe()));
  app::Arguments earlier;
  TRY(follow_recipe(recipe, earlier));
  std::vector<Error> ignored_warnings;
  auto options =
      TRY(app::make_run_options(TRY(app::with_argument_files(earlier, ignored_warnings)), run.settings));
  options.job_spec.repository_name = file_name(recipe.source.repository);
  options.job_spec.hidden.push_back(recipe.source.directory);
  options.job_spec.left_directory = job.finished->left_directory;

  const auto hold = TRY(app::protect_cache_from_gc(run.settings, print_to_stderr));
  const auto offer = TRY(offer_of(options.runners, job.finished->runner));
  const auto show = [](const agent::Progress& progress) {
    if (progress.kind == agent::Progress::Kind::waiting)
      print_to_stderr(fmt::format("The shell waits for {}\n", progress.text));
  };
  backend::Session session(offer, {.node = job.finished->machine});
  TRY(session.open(options.agent_program, backend::spec_for(offer, options.job_spec), show,
                   signals.interruption().cancel));
  const auto context = TRY(run::load_failure_context(session.client(), session.place()));
  if (arguments.script.empty()) {
    print_to_stderr(fmt::format(
        "In {} of run {}, where {}. The job's secrets are not available in this shell.\n",
        report::printable(job.cell.name), run.directory.id(), report::printable(job.finished->reason)));
  }
  return open_shell(session.client(), context, arguments.script, STDOUT_FILENO,
                    signals.interruption().cancel);
}

}  // namespace

Command shell_command() {
  const auto arguments = std::make_shared<ShellArguments>();
  auto options = arguments->choice.options();
  options.push_back(
      {"-c,--command", "SCRIPT", "Run this script instead of an interactive shell", &arguments->script});
  return {
      .name = "shell",
      .description = "Open a shell in the directory of a failed job",
      .options = std::move(options),
      .examples = {{"Open a shell in the latest run's failed job", ""},
                   {"Run one command in a job of run 7", "7 build -c 'ls build'"}},
      .run = [arguments] { return enter_job(*arguments); },
  };
}

}  // namespace wheelmill::cli
