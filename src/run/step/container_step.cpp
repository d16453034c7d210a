#include "run/step/container_step.hpp"

#include <algorithm>
#include <ranges>

#include "agent/containers/steps.hpp"
#include "backend/arguments.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "run/job/job_containers.hpp"
#include "run/step/step_process.hpp"

namespace wheelmill::run {
namespace {

constexpr std::string_view image_scheme = "docker://";

// If the value is a path in one of the job's directories, translates it to the path inside the container, as
// GitHub does.
std::string as_container_sees(const std::string& value, const agent::JobPlace& place) {
  for (const auto& [name, target] : std::views::reverse(agent::container_step_directories())) {
    if (const auto own = place.temp + name; is_within(value, own)) return target + value.substr(own.size());
  }
  if (!is_within(value, place.workspace)) return value;
  return std::string(agent::container_step_workspace) + value.substr(place.workspace.size());
}

// Returns the step's own environment variables and GitHub's, without those that describe the job's machine.
StringMap container_environment(const StepState& state) {
  const auto& place = state.job.session.place();
  auto environment = process_environment(state);
  std::erase_if(environment, [&](const auto& item) {
    const auto& name = item.first;
    const bool describes_machine = place.environment.contains(name) || name == agent::login_path_variable;
    const bool is_kept = name == "CI" || name == "GITHUB_ACTIONS" || to_lower(name).ends_with("_proxy");
    return describes_machine && !is_kept && !state.env.contains(name);
  });
  for (const char* name : {"PATH", "LD_PRELOAD"}) {
    if (state.env.contains(name)) environment[name] = state.env.at(name);
  }
  environment["HOME"] = place.temp + "/_github_home";
  for (auto& [name, value] : environment) value = as_container_sees(value, place);
  return environment;
}

void choose_image(const StepState& state, const workflow::UsesStep& call, const ActionDefinition& definition,
                  agent::ContainerStep& step) {
  const auto& named = call.uses.kind == workflow::UsesKind::docker
                          ? call.uses.text
                          : std::get<workflow::DockerAction>(definition.action.runs).image;
  if (to_lower(named).starts_with(image_scheme)) {
    step.image =
        image_to_use(named.substr(image_scheme.size()), state.job.shared.options.containers, state.job.log);
    return;
  }
  step.dockerfile = normal_path(join_path(definition.directory, named));
  hash::Sha256 name;
  name.add(step.dockerfile);
  step.image = name.hex().substr(0, 16);
}

Strings command_for(const agent::JobPlace& place, const std::string& file) {
  return {place.agent, "container-step", parent_path(place.temp), file};
}

}  // namespace

Result<> run_container_step(StepState& state, const workflow::UsesStep& call,
                            const ActionDefinition& definition, const json::Object& inputs) {
  const auto& action = std::get<workflow::DockerAction>(definition.action.runs);
  const auto& place = state.job.session.place();
  const json::Value given = inputs;
  auto scope = state.scope;
  scope.contexts.set("inputs", given);

  agent::ContainerStep step{.entrypoint =
                                action.entrypoint.empty() ? given["entrypoint"].string() : action.entrypoint};
  if (state.task.stage == Stage::pre && action.pre) step.entrypoint = action.pre->entry;
  if (state.task.stage == Stage::post && action.post) step.entrypoint = action.post->entry;
  choose_image(state, call, definition, step);
  if (!action.args) step.arguments = backend::split_arguments(given["args"].string());
  const auto arguments = TRY(workflow::evaluate(action.args, scope));
  for (const auto& argument : arguments.array()) step.arguments.push_back(json::to_text(argument));
  for (auto& [name, value] : TRY(workflow::evaluate_pairs(action.env, scope)))
    state.env.emplace(name, std::move(value));
  step.environment = container_environment(state);

  for (const auto& [directory, target] : agent::container_step_directories())
    TRY(state.job.session.client().make_directory({place.temp + directory}));
  const auto file = temporary_path(state.job);
  return run_process(state,
                     {.arguments = command_for(place, file), .write_before = {{file, codec::encode(step)}}});
}

void show_service_logs(JobState& job) {
  const auto& place = job.session.place();
  if (place.services.empty() || job.shared.abort.stop_requested()) return;
  const auto file = temporary_path(job);
  const agent::Execute request{command_for(place, file),
                               {},
                               "/",
                               {{file, codec::encode(agent::ContainerStep{.shows_service_logs = true})}}};
  std::string text;
  if (job.session.client().execute(request, [&](auto piece) { text += piece; }, {})) job.log.line(trim(text));
}

}  // namespace wheelmill::run
