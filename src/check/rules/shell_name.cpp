// shell-name: reports a shell that GitHub does not know, or that the runner does not have.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void check_shell_is_known(Subject& subject, const Template& shell) {
  const auto name = to_lower(trim(shell.text));
  if (shell.form != Form::literal || name.contains("{0}") ||
      is_any_of(name, "bash sh pwsh python cmd powershell"))
    return;
  subject.error(shell.span, fail("unknown shell {}", quote(shell.text))
                                .help("use bash, sh, pwsh, python, cmd or powershell, or write {}",
                                      quote(fmt::format("{} {{0}}", trim(shell.text)))));
}

void check_shell_is_available(Subject& subject, const JobView& job, const StepView& step) {
  if (!step.shell || !is_any_of(to_lower(step.shell->text), "cmd powershell")) return;
  const auto elsewhere = std::ranges::find_if(job.cells, [&](const Cell& cell) {
    return is_any_of(cell.os, "Linux macOS") &&
           known_condition(step.step->condition, cell.knowledge()) == true;
  });
  if (elsewhere == job.cells.end()) return;
  subject.error(step.shell->span, fail("only Windows has the shell {}, and {} runs on {}",
                                       quote(step.shell->text), name_of(job, *elsewhere), elsewhere->os)
                                      .help("use pwsh or bash, or add `if: runner.os == 'Windows'`"));
}

}  // namespace

void check_shell_name(Subject& subject) {
  check_shell_is_known(subject, subject.workflow.run_defaults["shell"]);
  for (const auto& job : subject.jobs) {
    check_shell_is_known(subject, job.job->run_defaults["shell"]);
    for (const auto& step : job.steps) {
      if (step.run) check_shell_is_known(subject, step.run->shell);
      check_shell_is_available(subject, job, step);
    }
  }
}

}  // namespace wheelmill::check
