// Container options that the user must allow, or that ask for hardware which this machine lacks.
#include <algorithm>

#include "agent/outer/gpus.hpp"
#include "app/preflight/cell_checks.hpp"
#include "backend/container_policy.hpp"
#include "base/files.hpp"

namespace wheelmill::app {
namespace {

std::optional<OptionProblem> find_missing_hardware(ExaminedCell& cell, const agent::ContainerOption& option,
                                                   const agent::ReviewedContainer& reviewed) {
  const Strings drop{flag_with_value("--drop-option", option.word().substr(2))};
  if (const auto device = agent::missing_device(reviewed.container)) {
    return OptionProblem{fail("the container needs the device {}, which this machine lacks", *device)
                             .help("run the container without that device"),
                         drop};
  }
  if (reviewed.gpus.count == 0 || !reviewed.gpus.required) return std::nullopt;
  if (!cell.cache.has_gpus) cell.cache.has_gpus = !agent::find_gpus().empty();
  if (cell.cache.has_gpus == true) return std::nullopt;
  return OptionProblem{fail("the container has the option {}, but this machine has no GPU", option.word())
                           .help("run the container without that option"),
                       drop};
}

void check_container(ExaminedCell& cell, const workflow::Template& container, agent::Role role) {
  const auto text_of = [&](const workflow::Template& part) {
    return check::CellStepReader::text_of(cell.job, cell.cell, part);
  };
  const auto image = role == agent::Role::job ? cell.container
                                              : text_of(container["image"] ? container["image"] : container);
  if (image.empty()) return;
  const auto check_option = [&](const workflow::Template& source, const agent::ContainerOption& option) {
    if (auto problem = find_option_problem(cell, option, role))
      cell.add("docker", check::is_known(image), source.span, problem->failure).flags = problem->flags;
  };

  const auto& options = container["options"];
  if (const auto text = text_of(options); check::is_known(text)) {
    const auto parsed = backend::parse_container_options(text);
    if (!parsed) cell.add("unsupported", check::is_known(image), options.span, Failure(parsed.error()));
    for (const auto& option : parsed.value_or(std::vector<agent::ContainerOption>{}))
      check_option(options, option);
  }
  for (const auto& port : container["ports"].items) check_option(port, {"publish", text_of(port)});
  for (const auto& volume : container["volumes"].items) check_option(volume, {"volume", text_of(volume)});
}

}  // namespace

std::optional<OptionProblem> find_option_problem(ExaminedCell& cell, const agent::ContainerOption& option,
                                                 agent::Role role) {
  if (!check::is_known(option.word())) return std::nullopt;
  auto policy = cell.prepared.options.containers;
  const bool runner_has_gpus = cell.runner && cell.runner->offer.gpus;
  const auto reviewed = agent::review_options({option}, role, runner_has_gpus, policy);
  if (reviewed) {
    if (runner_has_gpus && reviewed->gpus.count != 0) return std::nullopt;
    return cell.is_local() ? find_missing_hardware(cell, option, *reviewed) : std::nullopt;
  }
  OptionProblem problem{Failure(reviewed.error()), {}};
  const auto rule = agent::rule_for(option);
  policy.allowed.push_back(rule);
  if (const auto allowed = agent::review_options({option}, role, runner_has_gpus, policy)) {
    if (auto missing = cell.is_local() ? find_missing_hardware(cell, option, *allowed) : std::nullopt)
      return missing;
    problem.flags = {flag_with_value("--allow-option", rule)};
  }
  return problem;
}

void check_container_options(ExaminedCell& cell) {
  if (cell.is_foreign) return;
  const auto& job = cell.job.job();
  if (job.container) check_container(cell, job.container, agent::Role::job);
  for (const auto& service : job.services.entries) check_container(cell, service.value, agent::Role::service);
}

}  // namespace wheelmill::app
