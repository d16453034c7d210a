#include "run/step/task.hpp"

#include "run/step/step_process.hpp"
#include "run/timer.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

std::string display_name(const Task& task, const expr::Scope& scope) {
  const auto text_of = [&](const workflow::Template& source) {
    return workflow::evaluate_text(source, scope).value_or(source.text);
  };
  auto name = text_of(task.step->name);
  if (const auto* run = std::get_if<workflow::RunStep>(&task.step->body); name.empty() && run != nullptr) {
    name = "Run " + std::string(trim(text_of(run->script)));
  }
  if (const auto* call = std::get_if<workflow::UsesStep>(&task.step->body); name.empty() && call != nullptr) {
    name = "Run " + call->uses.text;
  }
  const char* stage = task.stage == Stage::pre ? "Pre " : task.stage == Stage::post ? "Post " : "";
  return stage + name.substr(0, name.find_first_of("\r\n"));
}

// Unlike a step's `if`, an action's `pre-if` and `post-if` do not imply success().
Result<bool> condition_holds(const Task& task, expr::Scope scope) {
  if (task.condition == nullptr) return true;
  if (task.stage != Stage::main && *task.condition && !workflow::uses_status_function(*task.condition))
    scope.status = {};
  return workflow::evaluate_condition(*task.condition, scope);
}

// Says whether cancelling the job stops this step. It does not if the step's condition also holds after a
// cancellation.
bool yields_to_cancellation(const Task& task, expr::Scope scope) {
  scope.status = {.success = false, .cancelled = true};
  scope.contexts.set("job", json::Object{{"status", "cancelled"}});
  return !condition_holds(task, std::move(scope)).value_or(false);
}

Conclusion run_within_limits(StepState& state) {
  auto& job = state.job;
  const auto& task = state.task;
  const std::stop_source interrupt;
  const std::stop_source stop;
  state.interrupt = interrupt.get_token();
  state.stop = stop.get_token();
  const bool yields = job.status != Conclusion::cancelled && yields_to_cancellation(task, state.scope);
  const std::stop_callback on_interrupt(state.interrupt, [&] { stop.request_stop(); });
  const std::stop_callback on_cancel(yields ? job.cancel : std::stop_token(), [&] { stop.request_stop(); });
  const std::stop_callback from_frame(task.frame->interrupt, [&] { interrupt.request_stop(); });

  const auto limit = workflow::evaluate_number(task.step->timeout_minutes, state.scope);
  if (!limit) job.log.error(limit.error());
  const double minutes = limit.value_or(std::nullopt).value_or(0);
  const auto timer = minutes > 0 ? start_timer(minutes, [&] { interrupt.request_stop(); }) : std::jthread();

  const auto result = task.body(state);
  if ((yields && job.cancel.stop_requested()) || task.frame->interrupt.stop_requested() ||
      job.shared.abort.stop_requested()) {
    return Conclusion::cancelled;
  }
  if (interrupt.stop_requested()) {
    job.log.error({fmt::format("the step ran past its limit of {} minutes", minutes)});
    return Conclusion::failure;
  }
  if (!result) job.log.error(result.error());
  return result && !state.command_failed ? Conclusion::success : Conclusion::failure;
}

}  // namespace

StepState begin_step(JobState& job, const Task& task) {
  const auto& frame = *task.frame;
  const auto* call = std::get_if<workflow::UsesStep>(&task.step->body);
  StepState state{job, task, nullptr, frame.github, frame.env, frame.env};
  state.instance =
      call != nullptr ? job.actions.instance(frame.path + task.step->id) : std::make_shared<ActionInstance>();
  state.env.insert(job.env.begin(), job.env.end());
  if (!frame.inputs) state.github.set("action", task.step->id);
  if (!frame.inputs || call != nullptr) {
    state.github.set("action_repository", call != nullptr ? call->uses.repository : "");
    state.github.set("action_ref", call != nullptr ? call->uses.ref : "");
  }
  add_command_files(job, state.github);
  return state;
}

Result<> evaluate_environment(StepState& state, Conclusion status) {
  const auto& frame = *state.task.frame;
  if (frame.inputs) state.github.set("action_status", name_of(status));
  state.scope = current_scope(state.job, frame, state.github, state.env, status);
  if (!state.task.step->env) return {};
  for (const auto& [name, value] : TRY(workflow::evaluate_pairs(state.task.step->env, state.scope))) {
    for (auto* variables : {&state.env, &state.own_env}) state.job.set_variable(*variables, name, value);
  }
  state.scope.contexts.set("env", env_context(state.job, state.env));
  return {};
}

TaskResult run_task(JobState& job, const Task& task, Conclusion status) {
  const auto start = Clock::now();
  auto state = begin_step(job, task);
  const auto ready = evaluate_environment(state, status);
  const auto wanted = ready ? condition_holds(task, state.scope) : std::unexpected(ready.error());
  TaskResult result{display_name(task, state.scope)};

  if (wanted.value_or(true)) job.log.step_started(result.name);
  if (!wanted) job.log.error(wanted.error());
  result.conclusion = result.outcome = !wanted   ? Conclusion::failure
                                       : *wanted ? run_within_limits(state)
                                                 : Conclusion::skipped;
  if (wanted && result.outcome == Conclusion::failure && task.stage == Stage::main) {
    const auto tolerated = workflow::evaluate_boolean(task.step->continue_on_error, state.scope);
    if (!tolerated) job.log.error(tolerated.error());
    if (tolerated.value_or(false)) result.conclusion = Conclusion::success;
  }
  job.log.step_finished(result.name, result.conclusion, seconds_since(start));
  if (result.conclusion == Conclusion::failure || result.conclusion == Conclusion::cancelled) {
    result.failure_context = {process_environment(state),
                              state.directory.empty() ? job.session.place().workspace : state.directory};
  }
  result.outputs = std::move(state.outputs);
  return result;
}

void update_job_status(JobState& job, const TaskResult& result) {
  if (result.conclusion == Conclusion::failure && job.status == Conclusion::success) {
    job.status = Conclusion::failure;
    job.reason = fmt::format("\"{}\" failed", result.name);
    job.failure_context = result.failure_context;
  }
  if (result.conclusion == Conclusion::cancelled && !job.failure_context &&
      !result.failure_context.directory.empty())
    job.failure_context = result.failure_context;
  if (job.cancel.stop_requested()) job.status = Conclusion::cancelled;
}

}  // namespace wheelmill::run
