// Everything that the preflight knows about containers that a step starts itself.
#include <algorithm>

#include "app/preflight/cell_checks.hpp"
#include "check/outline.hpp"

namespace wheelmill::app {
namespace {

bool calls_docker(const check::CellCommand& command) {
  return command.starts("docker") || command.starts("podman") || command.starts("cibuildwheel");
}

bool action_calls_docker(const check::CellStep& step) {
  const auto name = step.action != nullptr ? check::action_name(step.action->uses) : "";
  return check::contains_any(name, "docker-run build-push cibuildwheel");
}

}  // namespace

bool starts_containers(const check::CellStep& step) {
  return action_calls_docker(step) ||
         std::ranges::any_of(step.commands, [](const check::CellCommand& command) {
           return calls_docker(command) && (command.starts("cibuildwheel") || command.has("run") ||
                                            command.has("build") || command.has("exec"));
         });
}

void check_docker(ExaminedCell& cell) {
  // On other systems, cibuildwheel uses no container.
  if (cell.os != "Linux") return;
  for (const auto& step : cell.steps) {
    const bool is_action = action_calls_docker(step);
    if (!cell.prepared.options.job_spec.allow_docker &&
        (is_action || std::ranges::any_of(step.commands, calls_docker))) {
      const bool is_certain =
          is_action || std::ranges::any_of(step.commands, [](const check::CellCommand& command) {
            return command.is_certain && calls_docker(command);
          });
      cell.add("docker", is_certain, step,
               fail("{} uses docker", describe(step))
                   .help("pass --allow-docker if you have read the workflow: the job can then do anything "
                         "that you can"))
          .flags = {"--allow-docker"};
    }
    if (starts_containers(step) && cell.prepared.options.job_spec.share_compiles) {
      cell.add("docker", true, step,
               fail("{} starts a container, and compiles in it do not use the compile cache", describe(step))
                   .help("the cache works in a job's `container`, and in a runner's image (-P LABEL=IMAGE)"))
          .effect = plan::Effect::prevents_sharing;
    }
  }
}

}  // namespace wheelmill::app
