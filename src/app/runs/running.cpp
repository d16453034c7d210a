#include "app/runs/running.hpp"

#include <algorithm>

#include "agent/outer/cache_directory.hpp"
#include "app/gc.hpp"
#include "app/releases/release_store.hpp"
#include "app/runs/missing_secrets.hpp"
#include "app/runs/resume.hpp"
#include "app/runs/run_remote_cache.hpp"
#include "app/runs/run_services.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "compile/storage/eviction.hpp"
#include "pool/pool.hpp"
#include "pool/runners.hpp"
#include "run/log/masker.hpp"
#include "run/schedule/cell_admission.hpp"
#include "run/timer.hpp"
#include "store/trees.hpp"

namespace wheelmill::app {
namespace {

// For a pull request from the base branch to itself, the snapshot must not move that branch.
std::string ref_of_snapshot(const Preparation& prepared) {
  const auto& trigger_context = prepared.trigger_context;
  const bool from_base = prepared.source.ref == "refs/heads/" + trigger_context.base_branch;
  return from_base && trigger_context.event.name.starts_with("pull_request") ? "refs/pull/1/merge"
                                                                             : prepared.source.ref;
}

store::RunStarted describe(const Preparation& prepared, const expr::Scope& scope, const std::string& id,
                           const Rerun* rerun) {
  const auto& github = *scope.contexts.find("github");
  auto title = workflow::evaluate_text(prepared.loaded.workflow.run_name, scope).value_or("");
  return {id,
          run::masker_of(prepared.options.secrets)
              .mask(trim(title).empty() ? github["workflow"].string() : title),
          prepared.trigger_context.event.name,
          github["ref"].string(),
          prepared.source.commit,
          prepared.source.is_repository && prepared.source.uncommitted_changes,
          prepared.source.directory,
          prepared.file.name,
          rerun != nullptr && rerun->resumes ? rerun->run.directory.id() : ""};
}

RunOutcome outcome_of(const report::Tally& tally, const run::Interruption& interruption) {
  if (interruption.cancel.stop_requested()) return RunOutcome::interrupted;
  if (tally.end->conclusion == store::Conclusion::success) return RunOutcome::success;
  const auto lacked_machine = [](const report::JobTally& job) {
    return job.finished && job.finished->no_machine;
  };
  const auto ran = [&](const report::JobTally& job) { return job.started && !lacked_machine(job); };
  const bool could_not_start =
      std::ranges::any_of(tally.jobs, lacked_machine) && std::ranges::none_of(tally.jobs, ran);
  return could_not_start || tally.end->conclusion == store::Conclusion::skipped ? RunOutcome::cannot_start
                                                                                : RunOutcome::failure;
}

// A rerun reads the earlier run's commit from the user's repository.
Result<> check_commit_exists(const Rerun& rerun) {
  const auto& source = rerun.recipe.source;
  const auto& commit = source.uncommitted_changes ? source.parent : source.commit;
  if (!source.is_repository || commit.empty() || !store::Git{source.directory}.find_commit(commit).empty())
    return {};
  return fail("commit {} of run {} is no longer in {}", commit.substr(0, 7), rerun.run.directory.id(),
              source.directory)
      .help("start a new run with `wheelmill run`; it reuses the compiled files");
}

Result<> check_disk(const Settings& settings) {
  constexpr uint64_t least = 4'000'000;
  for (const auto& directory : {settings.runs_directory, settings.cache_directory}) {
    if (run::free_bytes(directory) >= least) continue;
    return fail("the disk that holds {} is full", directory)
        .help(
            "free space with `wheelmill cache gc --max-size SIZE`, or set WHEELMILL_HOME to a directory on "
            "another disk");
  }
  return {};
}

// The snapshot is kept after the run only if it has uncommitted changes. A commit can be read again from the
// user's repository.
Result<std::string> place_snapshot(const Preparation& prepared, const store::RunDirectory& directory,
                                   const Rerun* rerun) {
  if (!prepared.source.uncommitted_changes) return directory.scratch() + "/source";
  if (rerun != nullptr)
    TRY(store::copy_tree(rerun->run.directory.source(), directory.source(), store::Copy::hard_link));
  return directory.source();
}

void number_the_run(Preparation& prepared, const store::RunDirectory& directory, const Rerun* rerun) {
  const bool resumes = rerun != nullptr && rerun->resumes;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  prepared.trigger_context.run_id = resumes ? rerun->recipe.first_run : directory.id();
  prepared.trigger_context.attempt = resumes ? rerun->recipe.attempt + 1 : 1;
  prepared.run_number = prepared.options.run_number = directory.id();
  prepared.started_ms = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// Runs the workflow, adds the notes that come before and after it, and applies --strict.
Result<store::Conclusion> run_with_notes(const Arguments& arguments, const Preparation& prepared,
                                         const run::Request& request, const report::Tally& tally,
                                         const store::EventSink& sink) {
  if (const auto note = missing_secrets(prepared, request.callees)) sink(*note);
  if (prepared.trigger_context.event.name == "release" && !prepared.source.ref.starts_with("refs/tags/")) {
    sink(store::Note{
        "on GitHub, a release always has a tag; pass --ref refs/tags/NAME to rehearse with a tag"});
  }
  const auto conclusion = TRY(run::run_workflow(request, sink));
  for (const auto& replaced : prepared.replacements.applied()) sink(replaced);
  if (conclusion != store::Conclusion::success || !arguments.strict || !tally.has_audit_errors())
    return conclusion;
  sink(store::Note{"the run fails, because the wheel audit found an error and --strict is on"});
  return store::Conclusion::failure;
}

}  // namespace

Result<RunOutcome> run_prepared(const Arguments& arguments, Preparation& prepared, const Rerun* rerun,
                                const RunFrontEnd& front_end) {
  const auto start = run::Clock::now();
  const auto& settings = prepared.settings;
  const auto remote_choice = TRY(remote::choose(arguments.remote, current_environment(), settings.remote));
  const auto worker_runners =
      TRY(pool::choose_runners(arguments.compile_on, prepared.options.runners.mapped));
  TRY(check_disk(settings));
  if (rerun != nullptr) TRY(check_commit_exists(*rerun));
  TRY(make_directories(settings.cache_directory));
  const auto hold = TRY(protect_cache_from_gc(settings, prepared.notify));
  auto directory = TRY(store::RunDirectory::create(settings.runs_directory));
  store::HistoryWriter history(settings.runs_directory, directory.id());
  store::Snapshot snapshot(prepared.source, TRY(place_snapshot(prepared, directory, rerun)),
                           ref_of_snapshot(prepared), prepared.private_files);
  auto wait = notify_if_slow("git to take a snapshot of the uncommitted changes", prepared.notify);
  TRY(snapshot.freeze());
  wait = {};
  prepared.source = snapshot.source();
  number_the_run(prepared, directory, rerun);
  best_effort(copy_results_from_history(settings));
  const auto recipe = make_recipe(arguments, prepared, front_end.save_options);
  TRY(store::save_recipe(directory.recipe(), recipe));

  prepared.options.wheels_directory = directory.wheels();
  RunServices stores(prepared, directory, snapshot);
  run::KeptCells kept;
  if (rerun != nullptr && rerun->resumes) {
    auto [cells, work] = find_resumption(rerun->run);
    kept = std::move(cells);
    work.run = {.run = rerun->recipe.rehearsal_run, .started_ms = rerun->recipe.started_ms};
    if (!kept.empty()) TRY(stores.publisher.resume(work));
  }
  stores.prepare_release_event(prepared);
  run::Request request{prepared.loaded.workflow, prepared.plan,     prepared.scope(),      prepared.options,
                       stores.services,          *prepared.callees, front_end.interruption};
  request.kept = std::move(kept);
  RunRemoteCache remote_cache(remote_choice, prepared);
  request.remote = remote_cache.access();

  auto view = front_end.make_view(directory, request);
  report::Tally tally;
  Result<> recorded;
  std::mutex sink_mutex;  // The pool's threads emit events beside the scheduler.
  const auto sink = [&](const store::Event& event) {
    const std::lock_guard lock(sink_mutex);
    tally.add(event);
    view->show(event);
    if (auto written = directory.record(event); recorded) recorded = std::move(written);
    history.add(event);
  };
  sink(describe(prepared, request.scope, directory.id(), rerun));
  std::optional<pool::Pool> workers;
  if (!worker_runners.empty()) {
    request.remote.pool = &workers.emplace(
        pool::PoolSettings{worker_runners, prepared.options.agent_program, settings.cache_directory, true},
        sink);
  }
  const auto conclusion = run_with_notes(arguments, prepared, request, tally, sink);
  if (workers) workers->finish();
  remote_cache.finish(request.interruption.abort, sink);
  if (const auto again = options_to_repeat(recipe, arguments);
      !again.empty() && conclusion != store::Conclusion::success)
    sink(store::Note{"secrets are not stored, so `rerun` needs these again: " + join(again, " ")});
  if (!recorded) sink(store::Note{"the stored logs are incomplete: " + recorded.error().message});
  sink(store::RunFinished{conclusion.value_or(store::Conclusion::failure), run::seconds_since(start)});
  view.reset();
  wait = notify_if_slow("the history and the release store to be written", prepared.notify);
  if (const auto written = history.finish(); !written)
    tally.notes.push_back("the history of this run is incomplete: " + written.error().message);
  if (const auto written = stores.publisher.finish(std::string(name_of(tally.end->conclusion))); !written)
    tally.notes.push_back("cannot record this run's result in the release store: " + written.error().message);
  wait = {};
  TRY(conclusion);

  TRY(front_end.show_summary(tally, directory));
  wait = notify_if_slow("the object cache to be trimmed", prepared.notify);
  if (tally.compiles.compiled > 0) {
    best_effort(compile::evict(agent::CacheDirectory{settings.cache_directory}.objects(),
                               settings.object_cache_bytes));
  }
  return outcome_of(tally, request.interruption);
}

}  // namespace wheelmill::app
