// Everything that the preflight knows about containers that a step starts itself.
#include <algorithm>

#include "agent/containers/engine.hpp"
#include "agent/containers/policy.hpp"
#include "agent/docker/support.hpp"
#include "app/preflight/cell_checks.hpp"
#include "check/outline.hpp"

namespace wheelmill::app {
namespace {

// A command that starts docker or podman.
struct DockerCommand {
  Strings words;  // From the program on.
  std::string subcommand;
  agent::ParsedArguments create;  // Set only for `run` and `create`.

  bool creates() const { return subcommand == "run" || subcommand == "create"; }
};

std::optional<DockerCommand> read_docker_command(const check::CellCommand& command) {
  if (!command.starts("docker") && !command.starts("podman")) return std::nullopt;
  DockerCommand call{{std::ranges::find_if(command.words,
                                           [](const std::string& word) {
                                             return agent::is_listed("docker podman", file_name(word));
                                           }),
                      command.words.end()}};
  const size_t at =
      call.words.size() > 2 && agent::is_listed("builder buildx container image", call.words[1]) ? 2 : 1;
  if (at >= call.words.size()) return std::nullopt;
  call.subcommand = call.words[at];
  if (call.creates()) {
    call.create = agent::parse_arguments(std::span(call.words).subspan(at + 1), agent::create_syntax)
                      .value_or(agent::ParsedArguments{});
  }
  return call;
}

std::string action_of(const check::CellStep& step) {
  return step.action != nullptr ? check::action_name(step.action->uses) : "";
}

// docker/build-push-action uses the buildx plugin.
bool action_needs_own_docker(const check::CellStep& step) { return action_of(step).contains("build-push"); }

bool runs_cibuildwheel(const check::CellStep& step) {
  return action_of(step).contains("cibuildwheel") ||
         std::ranges::any_of(step.commands,
                             [](const auto& command) { return command.starts("cibuildwheel"); });
}

bool has_docker_subcommand(const check::CellStep& step, std::string_view names) {
  return std::ranges::any_of(step.commands, [&](const check::CellCommand& command) {
    const auto call = read_docker_command(command);
    return call && agent::is_listed(names, call->subcommand);
  });
}

void add_need_for_own_docker(ExaminedCell& cell, const check::CellStep& step, bool is_certain,
                             Failure failure) {
  auto& obstacle = cell.add(
      "docker", is_certain, step,
      std::move(failure).help("pass --allow-docker if you have read the workflow: the job can then do "
                              "anything that you can"));
  // The flag gives away too much to be pasted for a call that may not happen, or that is allowed to fail.
  if (is_certain) obstacle.flags = {"--allow-docker"};
}

void check_create_option(ExaminedCell& cell, const check::CellStep& step, bool is_certain,
                         const agent::ContainerOption& option) {
  const auto& policy = cell.prepared.options.containers;
  if (!check::is_known(option.word()) || agent::is_always_accepted(option) ||
      agent::matches_rule(policy.dropped, option))
    return;
  // Any other mount has its source in the job.
  if (option.name == "volume" || option.name == "mount") {
    if (option.word().contains("/docker.sock"))
      add_need_for_own_docker(cell, step, is_certain, fail("{} mounts docker's socket", describe(step)));
    return;
  }
  const auto reviewed = agent::review_options({option}, agent::Role::job, true, policy);
  if (!reviewed || reviewed->gpus.count == 0) {
    if (auto problem = find_option_problem(cell, option, agent::Role::job))
      cell.add("docker", is_certain, step, problem->failure).flags = problem->flags;
  } else if (cell.runner ? !cell.runner->offer.gpus : cell.is_local()) {
    cell.add("docker", is_certain && cell.container.empty(), step,
             fail("{} starts a container with {}, but the job's runner has no GPUs", describe(step),
                  option.word())
                 .help("give the runner `gpus`, or run the container without that option"))
        .flags = {flag_with_value("--drop-option", option.word().substr(2))};
  }
}

void check_docker_calls(ExaminedCell& cell, const check::CellStep& step) {
  if (action_needs_own_docker(step))
    add_need_for_own_docker(cell, step, true,
                            fail("{} needs docker's own socket or plugins", describe(step)));
  for (const auto& command : step.commands) {
    const auto call = read_docker_command(command);
    if (!call || !check::is_known(call->subcommand)) continue;
    if (const auto accepted = agent::check_docker_subcommand(call->words); !accepted)
      add_need_for_own_docker(cell, step, command.is_certain, fail("{}", accepted.error().message));
    for (const auto& option : call->create.options)
      check_create_option(cell, step, command.is_certain, option);
  }
}

}  // namespace

bool starts_containers(const check::CellStep& step) {
  return action_needs_own_docker(step) || runs_cibuildwheel(step) ||
         has_docker_subcommand(step, "build compose create exec run");
}

Strings images_of(const check::CellStep& step) {
  const std::string unknown{check::unknown_part};
  Strings images;
  if (runs_cibuildwheel(step))
    images.push_back(value_or(step.environment, "CIBW_MANYLINUX_X86_64_IMAGE", unknown));
  for (const auto& command : step.commands) {
    const auto call = read_docker_command(command);
    if (!call || !agent::is_listed("build create pull run", call->subcommand)) continue;
    if (call->subcommand == "pull") {
      images.push_back(call->words.back());
    } else {
      images.push_back(call->create.operands.empty() ? unknown : call->create.operands.front());
    }
  }
  return images;
}

std::optional<std::string> images_with_cache(const ExaminedCell& cell) {
  std::string images;
  for (const auto& step : cell.steps) {
    if (action_needs_own_docker(step) || has_docker_subcommand(step, "build compose")) return std::nullopt;
    if (runs_cibuildwheel(step)) {
      images += " cibuildwheel";
      for (const auto& [name, value] : step.environment) {
        if (name.starts_with("CIBW_MANYLINUX_")) images += " " + value;
      }
    }
    for (const auto& command : step.commands) {
      const auto call = read_docker_command(command);
      if (!call || !call->creates()) continue;
      if (call->create.operands.empty()) return std::nullopt;
      images += " " + cell.prepared.options.containers.image_for(call->create.operands.front());
    }
  }
  if (!check::is_known(images) || check::contains_any(images, "alpine musl")) return std::nullopt;
  return images;
}

void check_docker(ExaminedCell& cell) {
  // On other systems, cibuildwheel uses no container.
  if (cell.os != "Linux") return;
  const auto& spec = cell.prepared.options.job_spec;
  for (const auto& step : cell.steps) {
    if (!spec.allow_docker) check_docker_calls(cell, step);
    if (starts_containers(step) && cell.is_local()) {
      if (const auto engine = agent::ContainerEngine::find(spec.container_engine); !engine)
        cell.add("program", false, step, Failure(engine.error()));
    }
    if (spec.share_compiles &&
        (action_needs_own_docker(step) || has_docker_subcommand(step, "build compose"))) {
      cell.add("docker", true, step,
               fail("compiles in the containers of {} do not use the compile cache", describe(step))
                   .help("the cache works under `docker run` and cibuildwheel, but not under `docker build`, "
                         "`docker compose` or an action that starts containers"))
          .effect = plan::Effect::prevents_sharing;
    }
  }
}

}  // namespace wheelmill::app
