// `wheelmill run`: runs a workflow, shows its progress, and sums it up.
#include <unistd.h>

#include <algorithm>
#include <set>

#include "agent/cache_folder.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/preparation.hpp"
#include "cli/run_services.hpp"
#include "cli/signals.hpp"
#include "compile/sharing.hpp"
#include "report/summary.hpp"
#include "report/view.hpp"
#include "run/masker.hpp"
#include "run/timer.hpp"
#include "store/run_folder.hpp"

namespace wheelmill::cli {
namespace {

struct RunArguments : Arguments {
  bool logs = false;
};

// Forgetting --secret is a likelier mistake here than a missing secret is on GitHub.
std::optional<store::Note> missing_secrets(const Preparation& prepared) {
  constexpr std::string_view sign = "secrets.";
  std::set<std::string> names;
  for (auto text : split(prepared.loaded.text, '$')) {
    text = text.starts_with("{{") ? text.substr(0, text.find("}}")) : "";
    for (size_t at = 0; (at = text.find(sign)) != std::string_view::npos;) {
      text.remove_prefix(at + sign.size());
      const auto name = to_upper(text.substr(0, text.find_first_of(" \t\n)|&=!,*")));
      if (!name.empty() && !prepared.options.secrets.contains(name)) names.insert(name);
    }
  }
  if (names.empty()) return std::nullopt;
  return store::Note{"these secrets were not given, and are empty: " +
                     join({names.begin(), names.end()}, ", ")};
}

// A pull request from the base branch to itself must leave that branch where it was.
std::string ref_of_snapshot(const Preparation& prepared) {
  const auto& occasion = prepared.occasion;
  const bool from_base = prepared.source.ref == "refs/heads/" + occasion.base_branch;
  return from_base && occasion.event.name.starts_with("pull_request") ? "refs/pull/1/merge"
                                                                      : prepared.source.ref;
}

store::RunStarted describe(const Preparation& prepared, const expr::Scope& scope) {
  const auto& github = *scope.contexts.find("github");
  auto title = workflow::evaluate_text(prepared.loaded.workflow.run_name, scope).value_or("");
  return {prepared.occasion.run_id,
          run::masker_of(prepared.options.secrets)
              .mask(trim(title).empty() ? github["workflow"].string() : title),
          prepared.occasion.event.name,
          github["ref"].string(),
          prepared.source.commit,
          prepared.source.is_repository && prepared.source.uncommitted_changes};
}

int exit_status(const report::Tally& tally, const run::Interruption& interruption) {
  if (interruption.cancel.stop_requested()) return exit_interrupted;
  if (tally.end.conclusion == store::Conclusion::success) return exit_success;
  const auto lacked_machine = [](const report::JobTally& job) {
    return job.finished && job.finished->no_machine;
  };
  const auto ran = [&](const report::JobTally& job) { return job.started && !lacked_machine(job); };
  const bool could_not_start =
      std::ranges::any_of(tally.jobs, lacked_machine) && std::ranges::none_of(tally.jobs, ran);
  return could_not_start || tally.end.conclusion == store::Conclusion::skipped ? exit_cannot_start
                                                                               : exit_failure;
}

Result<int> run_prepared(const RunArguments& arguments, Preparation& prepared) {
  const auto start = run::Clock::now();
  const Signals signals;
  auto folder = TRY(store::RunFolder::create(prepared.settings.runs_folder));
  store::Snapshot snapshot(prepared.source, folder.scratch() + "/source", ref_of_snapshot(prepared));
  TRY(snapshot.freeze());
  prepared.source = snapshot.source();
  prepared.occasion.run_id = folder.id();

  const agent::CacheFolder cache{prepared.settings.cache_folder};
  const auto scope = prepared.scope();
  const RunServices stores(prepared, folder, snapshot);
  const run::Request request{prepared.loaded.workflow, prepared.plan,   scope,
                             prepared.options,         stores.services, *prepared.callees,
                             signals.interruption()};

  const int screen = arguments.json ? STDERR_FILENO : STDOUT_FILENO;
  const bool live = !arguments.logs && isatty(screen) == 1 && environment_value("TERM") != "dumb";
  auto view = live ? report::live_view(screen) : report::plain_view(screen);
  report::Tally tally;
  Result<> recorded;
  const auto sink = [&](const store::Event& event) {
    tally.add(event);
    view->show(event);
    if (recorded) recorded = folder.record(event);
  };
  sink(describe(prepared, request.scope));
  if (const auto note = missing_secrets(prepared)) sink(*note);
  if (prepared.occasion.event.name == "release" && !prepared.source.ref.starts_with("refs/tags/")) {
    sink(store::Note{"on GitHub a release has a tag; --ref refs/tags/NAME rehearses one"});
  }
  const auto conclusion = TRY(run::run_workflow(request, sink));
  for (const auto& replaced : prepared.replacements.applied()) sink(replaced);
  if (!recorded) sink(store::Note{"the stored logs are not whole: " + recorded.error().message});
  sink(store::RunFinished{conclusion, run::seconds_since(start)});
  view.reset();

  best_effort(write_all(screen, report::format_summary(tally, folder.logs())));
  if (arguments.json) TRY(print_json(report::summary_json(tally)));
  if (tally.compiles.compiled > 0) {
    best_effort(compile::evict(cache.objects(), prepared.settings.object_cache_bytes));
  }
  return exit_status(tally, request.interruption);
}

Result<int> run_workflow(const RunArguments& arguments) {
  const auto prepared = prepare(arguments);
  if (!prepared) return exit_cannot_start;
  const auto obstacles = prepared->obstacles();
  for (const auto& obstacle : obstacles) prepared->report(obstacle);
  if (!obstacles.empty()) return exit_cannot_start;
  return run_prepared(arguments, *prepared);
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  auto options = options_for(*arguments);
  options.push_back({"--logs", "", "Print every log line, even on a terminal", &arguments->logs});
  return {"run", "Run a workflow", std::move(options), [arguments] { return run_workflow(*arguments); }};
}

}  // namespace wheelmill::cli
