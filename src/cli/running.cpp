#include "cli/running.hpp"

#include <unistd.h>

#include <algorithm>

#include "agent/outer/cache_directory.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/gc.hpp"
#include "cli/missing_secrets.hpp"
#include "cli/recipes.hpp"
#include "cli/release_store.hpp"
#include "cli/run_services.hpp"
#include "cli/terminal/pausing_view.hpp"
#include "cli/terminal/show_findings.hpp"
#include "cli/terminal/signals.hpp"
#include "cli/terminal/waiting.hpp"
#include "compile/storage/eviction.hpp"
#include "report/terminal/screen.hpp"
#include "report/terminal/summary.hpp"
#include "report/view.hpp"
#include "run/log/masker.hpp"
#include "run/schedule/cell_admission.hpp"
#include "run/timer.hpp"
#include "store/trees.hpp"

namespace wheelmill::cli {
namespace {

// A pull request from the base branch to itself must leave that branch where it was.
std::string ref_of_snapshot(const Preparation& prepared) {
  const auto& occasion = prepared.occasion;
  const bool from_base = prepared.source.ref == "refs/heads/" + occasion.base_branch;
  return from_base && occasion.event.name.starts_with("pull_request") ? "refs/pull/1/merge"
                                                                      : prepared.source.ref;
}

store::RunStarted describe(const Preparation& prepared, const expr::Scope& scope, const std::string& id,
                           const Rerun* rerun) {
  const auto& github = *scope.contexts.find("github");
  auto title = workflow::evaluate_text(prepared.loaded.workflow.run_name, scope).value_or("");
  return {id,
          run::masker_of(prepared.options.secrets)
              .mask(trim(title).empty() ? github["workflow"].string() : title),
          prepared.occasion.event.name,
          github["ref"].string(),
          prepared.source.commit,
          prepared.source.is_repository && prepared.source.uncommitted_changes,
          prepared.source.directory,
          prepared.file.name,
          rerun != nullptr && rerun->keeps_finished ? rerun->run.directory.id() : ""};
}

int exit_status(const report::Tally& tally, const run::Interruption& interruption) {
  if (interruption.cancel.stop_requested()) return exit_interrupted;
  if (tally.end->conclusion == store::Conclusion::success) return exit_success;
  const auto lacked_machine = [](const report::JobTally& job) {
    return job.finished && job.finished->no_machine;
  };
  const auto ran = [&](const report::JobTally& job) { return job.started && !lacked_machine(job); };
  const bool could_not_start =
      std::ranges::any_of(tally.jobs, lacked_machine) && std::ranges::none_of(tally.jobs, ran);
  return could_not_start || tally.end->conclusion == store::Conclusion::skipped ? exit_cannot_start
                                                                                : exit_failure;
}

Result<> check_disk(const Settings& settings) {
  constexpr uint64_t least = 4'000'000;
  for (const auto& directory : {settings.runs_directory, settings.cache_directory}) {
    if (run::free_bytes(directory) >= least) continue;
    return fail("the disk that holds {} is full", directory)
        .help("`wheelmill cache gc --max-size SIZE` makes room, and WHEELMILL_HOME chooses another disk");
  }
  return {};
}

// Only uncommitted changes need keeping: the rest is in the user's repository.
Result<std::string> place_snapshot(const Preparation& prepared, const store::RunDirectory& directory,
                                   const Rerun* rerun) {
  if (!prepared.source.uncommitted_changes) return directory.scratch() + "/source";
  if (rerun != nullptr)
    TRY(store::copy_tree(rerun->run.directory.source(), directory.source(), store::Copy::hard_link));
  return directory.source();
}

void number_the_run(Preparation& prepared, const store::RunDirectory& directory, const Rerun* rerun) {
  const bool resumes = rerun != nullptr && rerun->keeps_finished;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  prepared.occasion.run_id = resumes ? rerun->recipe.first_run : directory.id();
  prepared.occasion.attempt = resumes ? rerun->recipe.attempt + 1 : 1;
  prepared.started_ms = resumes ? rerun->recipe.first_started_ms
                                : std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

bool is_live(const Arguments& arguments, int screen) {
  return !arguments.pause_on_failure && !arguments.logs && isatty(screen) == 1 &&
         environment_value("TERM") != "dumb";
}

std::unique_ptr<report::View> make_view(const Arguments& arguments, const Preparation& prepared,
                                        const store::RunDirectory& directory, int screen,
                                        run::Request& request) {
  if (arguments.pause_on_failure) {
    auto view = std::make_unique<PausingView>(screen, request.services.scratch);
    request.on_failure = std::bind_front(&PausingView::ask, view.get());
    return view;
  }
  if (!is_live(arguments, screen)) return report::plain_view(screen);
  Strings planned;
  for (const auto& job : prepared.plan.jobs) {
    if (job.outlook != plan::Outlook::skipped) planned.push_back(job.job->id);
  }
  return report::live_view(screen, directory, prepared.settings.runs_directory, std::move(planned));
}

// Runs the workflow, with all that is said before and after.
Result<store::Conclusion> conduct(const Arguments& arguments, const Preparation& prepared,
                                  const run::Request& request, const report::Tally& tally,
                                  const store::EventSink& sink) {
  if (const auto note = missing_secrets(prepared, request.callees)) sink(*note);
  if (prepared.occasion.event.name == "release" && !prepared.source.ref.starts_with("refs/tags/")) {
    sink(store::Note{"on GitHub a release has a tag; --ref refs/tags/NAME rehearses one"});
  }
  const auto conclusion = TRY(run::run_workflow(request, sink));
  for (const auto& replaced : prepared.replacements.applied()) sink(replaced);
  if (conclusion != store::Conclusion::success || !arguments.strict || !tally.has_audit_errors())
    return conclusion;
  sink(store::Note{"the run fails, as the audit found an error and --strict is on"});
  return store::Conclusion::failure;
}

Result<int> run_prepared(const Arguments& arguments, Preparation& prepared, const Rerun* rerun) {
  const auto start = run::Clock::now();
  const int screen = arguments.json ? STDERR_FILENO : STDOUT_FILENO;
  const bool live = is_live(arguments, screen);
  const Signals signals([=] {
    if (live) report::Screen(screen).erase();
  });
  const auto& settings = prepared.settings;
  TRY(check_disk(settings));
  TRY(make_directories(settings.cache_directory));
  const auto hold = TRY(protect_cache_from_gc(settings));
  auto directory = TRY(store::RunDirectory::create(settings.runs_directory));
  store::HistoryWriter history(settings.runs_directory, directory.id());
  store::Snapshot snapshot(prepared.source, TRY(place_snapshot(prepared, directory, rerun)),
                           ref_of_snapshot(prepared), prepared.private_files);
  auto wait = waiting_for("git to take a snapshot of the uncommitted changes");
  TRY(snapshot.freeze());
  wait = {};
  prepared.source = snapshot.source();
  number_the_run(prepared, directory, rerun);
  best_effort(copy_results_from_history(settings));
  const auto recipe = make_recipe(arguments, prepared);
  TRY(store::save_recipe(directory.recipe(), recipe));

  RunServices stores(prepared, directory, snapshot);
  run::Request request{prepared.loaded.workflow, prepared.plan,     prepared.scope(),      prepared.options,
                       stores.services,          *prepared.callees, signals.interruption()};
  if (rerun != nullptr && rerun->keeps_finished)
    request.kept = run::find_kept_cells(rerun->run.events, rerun->run.directory);

  auto view = make_view(arguments, prepared, directory, screen, request);
  report::Tally tally;
  Result<> recorded;
  const auto sink = [&](const store::Event& event) {
    tally.add(event);
    view->show(event);
    if (auto written = directory.record(event); recorded) recorded = std::move(written);
    history.add(event);
  };
  sink(describe(prepared, request.scope, directory.id(), rerun));
  const auto conclusion = conduct(arguments, prepared, request, tally, sink);
  if (const auto again = options_to_repeat(recipe, arguments);
      !again.empty() && conclusion != store::Conclusion::success)
    sink(store::Note{"secrets are not stored, so `rerun` needs these again: " + join(again, " ")});
  if (!recorded) sink(store::Note{"the stored logs are not whole: " + recorded.error().message});
  sink(store::RunFinished{conclusion.value_or(store::Conclusion::failure), run::seconds_since(start)});
  view.reset();
  wait = waiting_for("the history and the release store to be written");
  if (const auto written = history.finish(); !written)
    tally.notes.push_back("the history of this run is not whole: " + written.error().message);
  if (const auto written = stores.publisher.finish(std::string(name_of(tally.end->conclusion))); !written)
    tally.notes.push_back("cannot record this run's result in the release store: " + written.error().message);
  wait = {};
  TRY(conclusion);

  report::SummaryForm form{.logs_were_printed = !live};
  if (live) form.window = report::Screen(screen).window();
  best_effort(write_all(screen, report::format_summary(tally, directory, form)));
  if (arguments.json) TRY(print_json(report::summary_json(tally)));
  wait = waiting_for("the object cache to be trimmed");
  if (tally.compiles.compiled > 0) {
    best_effort(compile::evict(agent::CacheDirectory{settings.cache_directory}.objects(),
                               settings.object_cache_bytes));
  }
  return exit_status(tally, request.interruption);
}

}  // namespace

Result<int> run_workflow(const Arguments& arguments, const Rerun* rerun) {
  const auto prepared = prepare(arguments, rerun != nullptr ? &rerun->recipe : nullptr);
  if (!prepared) return exit_cannot_start;
  if (rerun != nullptr) TRY(check_withheld(rerun->recipe, arguments, prepared->options.secrets));
  if (rerun == nullptr) show_findings(*prepared);
  const auto obstacles = prepared->obstacles();
  for (const auto& obstacle : obstacles) prepared->report(obstacle);
  if (!obstacles.empty()) return exit_cannot_start;
  return run_prepared(arguments, *prepared, rerun);
}

}  // namespace wheelmill::cli
