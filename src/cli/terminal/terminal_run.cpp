#include "cli/terminal/terminal_run.hpp"

#include <unistd.h>

#include "base/process.hpp"
#include "cli/options/saved_options.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/pausing_view.hpp"
#include "cli/terminal/show_findings.hpp"
#include "cli/terminal/signals.hpp"
#include "report/terminal/screen.hpp"
#include "report/terminal/summary.hpp"

namespace wheelmill::cli {
namespace {

bool is_live(const app::Arguments& arguments, int screen) {
  return !arguments.pause_on_failure && !arguments.logs && is_interactive(screen);
}

std::unique_ptr<report::View> make_view(const app::Arguments& arguments, const app::Preparation& prepared,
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

int exit_status(app::RunOutcome outcome) {
  switch (outcome) {
    case app::RunOutcome::success: return exit_success;
    case app::RunOutcome::cannot_start: return exit_cannot_start;
    case app::RunOutcome::interrupted: return exit_interrupted;
    case app::RunOutcome::failure: break;
  }
  return exit_failure;
}

Result<int> run_and_show(const app::Arguments& arguments, app::Preparation& prepared,
                         const app::Rerun* rerun) {
  const int screen = arguments.json ? STDERR_FILENO : STDOUT_FILENO;
  const bool live = is_live(arguments, screen);
  const Signals signals([=] {
    if (live) report::Screen(screen).erase();
  });
  const auto view = [&](const store::RunDirectory& directory, run::Request& request) {
    return make_view(arguments, prepared, directory, screen, request);
  };
  const auto summary = [&](const report::Tally& tally, const store::RunDirectory& directory) -> Result<> {
    report::SummaryForm form{.logs_were_printed = !live};
    if (live) form.window = report::Screen(screen).window();
    best_effort(write_all(screen, report::format_summary(tally, directory, form)));
    if (arguments.json) TRY(print_json(report::summary_json(tally)));
    return {};
  };
  const app::RunFrontEnd front_end{signals.interruption(), save_options, view, summary};
  return exit_status(TRY(app::run_prepared(arguments, prepared, rerun, front_end)));
}

}  // namespace

Result<int> run_in_terminal(const app::Arguments& arguments, const app::Rerun* rerun) {
  const auto prepared = app::prepare(arguments, print_to_stderr, rerun != nullptr ? &rerun->recipe : nullptr);
  if (!prepared) return exit_cannot_start;
  if (rerun != nullptr) TRY(app::check_withheld(rerun->recipe, arguments, prepared->options.secrets));
  if (rerun == nullptr) show_findings(*prepared);
  const auto obstacles = prepared->obstacles();
  for (const auto& obstacle : obstacles) prepared->report(obstacle);
  if (!obstacles.empty()) return exit_cannot_start;
  return run_and_show(arguments, *prepared, rerun);
}

}  // namespace wheelmill::cli
