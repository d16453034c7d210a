#include <algorithm>

#include "app/preflight/cell_checks.hpp"
#include "backend/labels.hpp"
#include "base/process.hpp"
#include "base/suggestions.hpp"
#include "run/job/job.hpp"

namespace wheelmill::app {
namespace {

void check_labels(ExaminedCell& cell) {
  if (cell.runner || !cell.job.knows_labels()) return;
  const auto span = cell.job.job().runs_on.span;
  const auto& runners = cell.prepared.options.runners;
  const auto labels = run::labels_of(cell.cell);
  auto missing = labels;
  std::erase_if(missing,
                [&](const auto& label) { return backend::choose_runner(runners, {label}).has_value(); });
  if (missing.empty()) {
    cell.add("runner", true, span, Failure(cell.runner.error()));
    return;
  }

  auto failure = fail("no runner has the {} {}", missing.size() == 1 ? "label" : "labels", list_of(missing));
  if (cell.is_foreign) {
    cell.add("runner", true, span,
             std::move(failure).help(
                 "this machine is Linux on {}; leave such cells out with --only-runnable, or "
                 "send them elsewhere with --runner LABEL=ssh:HOST (for Windows, also LABEL=wine)",
                 runners.arch))
        .flags = {"--only-runnable"};
    return;
  }
  Strings flags;
  for (const auto& label : missing) flags.push_back(flag_with_value("--runner", label + "=sandbox"));
  const auto* gpu_note =
      backend::gpu_asked_by(labels) ? "; they get a GPU only if this machine has one that fits" : "";
  cell.add("runner", true, span,
           std::move(failure).help("run these cells here with {}{}", join(flags, " "), gpu_note))
      .flags = flags;
}

void check_container_engine(ExaminedCell& cell) {
  const auto& job = cell.job.job();
  if (!cell.is_local() || (cell.container.empty() && job.services.entries.empty())) return;
  const auto& chosen = cell.prepared.options.job_spec.container_engine;
  const auto engines = chosen.empty() ? Strings{"podman", "docker"} : Strings{chosen};
  const auto path = environment_value("PATH");
  if (std::ranges::any_of(engines, [&](const auto& name) { return find_program(name, path).has_value(); }))
    return;
  cell.add("program", check::is_known(cell.container), job.container ? job.container.span : job.span,
           fail("the job needs a container, but {} is not on the PATH", join(engines, " or "))
               .help("install {}", engines.front()));
}

}  // namespace

void check_runner(ExaminedCell& cell) {
  check_labels(cell);
  check_container_engine(cell);
}

}  // namespace wheelmill::app
