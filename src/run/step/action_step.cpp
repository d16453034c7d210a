#include "run/step/action_step.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "run/step/builtin_step.hpp"
#include "run/step/container_step.hpp"
#include "run/step/real_checkout.hpp"
#include "run/step/step_process.hpp"
#include "run/step/steps.hpp"

namespace wheelmill::run {
namespace {

constexpr int max_action_depth = 9;

Result<json::Object> evaluate_inputs(const StepState& state, const workflow::UsesStep& call,
                                     const workflow::Action& action) {
  json::Object inputs;
  for (auto& [name, value] : TRY(workflow::evaluate_pairs(call.with, state.scope))) {
    const auto declared = std::ranges::find_if(action.inputs, [&name = name](const auto& input) {
      return equal_ignoring_case(input.name.text, name);
    });
    if (declared == action.inputs.end()) {
      // A Docker action without an action.yml accepts any input. Every Docker action accepts `args` and
      // `entrypoint`.
      const bool accepted_by_docker =
          std::holds_alternative<workflow::DockerAction>(action.runs) &&
          (action.file.empty() || to_lower(name) == "args" || to_lower(name) == "entrypoint");
      if (state.task.stage == Stage::main && !accepted_by_docker)
        state.job.log.warn(fmt::format("{} has no input \"{}\"", call.uses.text, name));
    } else if (state.task.stage == Stage::main && declared->deprecation_message) {
      state.job.log.warn(
          fmt::format("the input \"{}\" is deprecated: {}", name, *declared->deprecation_message));
    }
    inputs.set(name, std::move(value));
  }
  for (const auto& input : action.inputs) {
    if (inputs.find(input.name.text) != nullptr) continue;
    inputs.set(input.name.text, TRY(workflow::evaluate_text(input.default_value, state.scope)));
  }
  return inputs;
}

// Registers the post stage only once, although both the pre stage and the main stage call this.
void add_post_step(StepState& state, std::function<Result<>(StepState&)> body,
                   const workflow::Template* condition) {
  if (std::exchange(state.instance->has_post_step, true)) return;
  state.job.post_steps.push_back(
      {state.task.frame, state.task.step, std::move(body), Stage::post, condition});
}

const workflow::Template* condition_of(const workflow::Hook& hook) {
  return hook.condition ? &hook.condition : nullptr;
}

// Returns the pre or post hook of a JavaScript or Docker action, or null if it has none.
const workflow::Hook* hook_of(const workflow::Action& action, Stage stage) {
  return std::visit(
      [&](const auto& runs) -> const workflow::Hook* {
        if constexpr (requires { runs.pre; }) {
          const auto& hook = stage == Stage::pre ? runs.pre : runs.post;
          if (hook && stage != Stage::main) return &*hook;
        }
        return nullptr;
      },
      action.runs);
}

// Runs one stage of a JavaScript or Docker action.
Result<> run_stage(StepState& state, const workflow::UsesStep& call, const ActionDefinition& definition) {
  auto& job = state.job;
  if (const auto* hook = hook_of(definition.action, Stage::post)) {
    add_post_step(
        state, [&call, &definition](StepState& later) { return run_stage(later, call, definition); },
        condition_of(*hook));
  }
  const auto inputs = TRY(evaluate_inputs(state, call, definition.action));
  for (const auto& [name, value] : inputs)
    state.env["INPUT_" + to_upper(replace_all(name, " ", "_"))] = value.string();
  for (const auto& [name, value] : state.instance->saved) state.env["STATE_" + name] = value;
  for (const auto& [name, value] : job.actions.forge_variables()) state.env[name] = value;

  const auto* node = std::get_if<workflow::NodeAction>(&definition.action.runs);
  if (node == nullptr && job.session.place().is_windows()) return fail("a Docker action needs Linux");
  if (node == nullptr) return run_container_step(state, call, definition, inputs);
  const auto* hook = hook_of(definition.action, state.task.stage);
  agent::Execute program{
      .arguments = {TRY(job.actions.node(node->version)),
                    join_path(definition.directory, hook != nullptr ? hook->entry : node->main)}};
  if (state.task.stage == Stage::main && checks_out_own_repository(state, call.uses, inputs))
    return run_real_checkout(state, std::move(program), inputs);
  return run_process(state, std::move(program));
}

Result<std::shared_ptr<Frame>> enter_composite(const StepState& state, const ActionDefinition& definition,
                                               json::Object inputs) {
  const auto path = state.task.frame->path + state.task.step->id + "/";
  if (std::ranges::count(path, '/') > max_action_depth)
    return fail("composite actions may nest at most {} levels deep", max_action_depth);
  auto frame =
      std::make_shared<Frame>(Frame{state.github, definition.origin, path, std::move(inputs), state.own_env});
  frame->github.set("action_path", state.job.session.place().for_workflow(definition.directory));
  frame->interrupt = state.interrupt;
  return frame;
}

Result<> run_composite(StepState& state, const workflow::UsesStep& call, const ActionDefinition& definition) {
  auto& job = state.job;
  const auto& action = definition.action;
  const auto frame = TRY(enter_composite(state, definition, TRY(evaluate_inputs(state, call, action))));
  auto result = run_composite_steps(job, frame, std::get<workflow::CompositeAction>(action.runs).steps);

  auto env = frame->env;
  env.insert(job.env.begin(), job.env.end());
  const auto scope = current_scope(job, *frame, frame->github, env, job.status);
  for (const auto& output : action.outputs) {
    state.outputs.set(output.name.text, TRY(workflow::evaluate_text(output.value, scope)));
  }
  return result;
}

Result<> find_pre_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                        const std::vector<workflow::Step>& steps, std::vector<Task>& found) {
  for (const auto& step : steps) {
    if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body))
      TRY(find_pre_steps(job, frame, group->steps, found));
    const auto* call = std::get_if<workflow::UsesStep>(&step.body);
    if (call == nullptr || call->uses.kind == workflow::UsesKind::local || builtin_for(call->uses, job))
      continue;

    const auto fetched = job.actions.find(call->uses, frame->origin, job.cancel);
    // Such a step is often meant for another system. It still fails if its condition holds.
    if (!fetched && step.condition && job.shared.options.job_spec.offline) {
      job.log.note(fmt::format("the action {} is not available offline, so any pre step of it did not run",
                               call->uses.text));
      continue;
    }
    const auto* definition = TRY(fetched);
    const auto& runs = definition->action.runs;
    if (const auto* hook = hook_of(definition->action, Stage::pre)) {
      const auto pre = [call, definition](StepState& state) { return run_stage(state, *call, *definition); };
      job.actions.instance(frame->path + step.id)->had_pre_step = true;
      found.push_back({frame, &step, pre, Stage::pre, condition_of(*hook)});
    }
    if (const auto* composite = std::get_if<workflow::CompositeAction>(&runs)) {
      // Expressions that depend on earlier steps have no value yet. Errors are ignored, because only a pre
      // stage inside the composite action could see these values.
      const Task task{frame, &step, {}, Stage::pre};
      auto state = begin_step(job, task);
      best_effort(evaluate_environment(state, job.status));
      auto inputs = evaluate_inputs(state, *call, definition->action).value_or(json::Object{});
      TRY(find_pre_steps(job, TRY(enter_composite(state, *definition, std::move(inputs))), composite->steps,
                         found));
    }
  }
  return {};
}

}  // namespace

Result<> prepare_actions(JobState& job, const std::shared_ptr<Frame>& frame,
                         const std::vector<workflow::Step>& steps) {
  std::vector<Task> pre_steps;
  TRY(find_pre_steps(job, frame, steps, pre_steps));
  for (const auto& task : pre_steps) update_job_status(job, run_task(job, task, job.status));
  return {};
}

Result<> run_action(StepState& state, const workflow::UsesStep& call) {
  if (const auto* builtin = builtin_for(call.uses, state.job)) {
    static const workflow::Template on_success;
    const auto post = [builtin, &call](StepState& later) { return run_builtin(later, *builtin, call); };
    if (builtin->post != nullptr) add_post_step(state, post, &on_success);
    return run_builtin(state, *builtin, call);
  }

  const auto& definition = *TRY(state.job.actions.find(call.uses, state.task.frame->origin, state.stop));
  if (std::holds_alternative<workflow::CompositeAction>(definition.action.runs))
    return run_composite(state, call, definition);
  if (hook_of(definition.action, Stage::pre) != nullptr && !state.instance->had_pre_step) {
    state.job.log.warn(
        "the pre step does not run for a local action, or for an action that a local action uses");
  }
  return run_stage(state, call, definition);
}

}  // namespace wheelmill::run
