#include "run/step/steps.hpp"

#include "base/files.hpp"
#include "run/step/action_step.hpp"
#include "run/step/background.hpp"
#include "run/step/shell.hpp"
#include "run/step/step_process.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

Result<> run_script(StepState& state, const workflow::RunStep& step) {
  auto& job = state.job;
  // `defaults` do not apply inside a composite action.
  const auto setting = [&](const workflow::Template& own, const char* key) -> Result<std::string> {
    auto text = TRY(workflow::evaluate_text(own, state.scope));
    return text.empty() && !state.task.frame->inputs ? value_or(job.run_defaults, key) : text;
  };
  const auto& place = job.session.place();
  state.directory = place.resolve(TRY(setting(step.working_directory, "working-directory")));
  const auto text = TRY(workflow::evaluate_text(step.script, state.scope));
  auto shell = TRY(setting(step.shell, "shell"));
  if (shell.empty()) shell = place.default_shell;
  if (place.rehearses_windows && shell == "powershell") shell = "pwsh";
  auto request = TRY(make_script(shell, text, temporary_path(job), place.is_windows()));
  request.directory = state.directory;
  return run_process(state, std::move(request));
}

void record(Frame& frame, const workflow::Step& step, const TaskResult& result) {
  if (step.id_is_generated) return;
  auto steps = frame.steps.object();
  steps.set(step.id, json::Object{{"outputs", result.outputs},
                                  {"outcome", name_of(result.outcome)},
                                  {"conclusion", name_of(result.conclusion)}});
  frame.steps = std::move(steps);
}

class JobSteps {
 public:
  JobSteps(JobState& job, std::shared_ptr<Frame> frame) : job_(job), frame_(std::move(frame)) {}

  void run(const workflow::Step& step) {
    if (const auto* control = std::get_if<workflow::ControlStep>(&step.body)) {
      Strings ids;
      for (const auto& target : control->targets) ids.push_back(target.text);
      if (control->keyword.text == "cancel") background_.cancel(ids);
      wait_for_steps(control->keyword.text == "wait-all" ? background_.unfinished() : ids);
    } else if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body)) {
      Strings ids;
      for (const auto& member : group->steps) {
        background_.start(job_, main_task(frame_, member));
        ids.push_back(member.id);
      }
      wait_for_steps(ids);
    } else if (step.background.literal.boolean()) {
      background_.start(job_, main_task(frame_, step));
    } else {
      finish(step, run_with_pause_on_failure(step));
    }
  }

  void wait_for_background() { wait_for_steps(background_.unfinished()); }

 private:
  TaskResult run_with_pause_on_failure(const workflow::Step& step) {
    const auto& ask = job_.shared.on_failure;
    const size_t post_steps = job_.post_steps.size();
    while (true) {
      auto result = run_task(job_, main_task(frame_, step), job_.status);
      const bool is_first_failure =
          result.conclusion == Conclusion::failure && job_.status == Conclusion::success;
      if (!is_first_failure || !ask ||
          !ask({job_.log.job(), job_.log.mask(result.name), result.failure_context, job_.session.client(),
                job_.cancel}))
        return result;
      job_.post_steps.resize(post_steps);
    }
  }

  void wait_for_steps(const Strings& ids) {
    if (!ids.empty()) job_.log.line("* Waiting for " + count_of(ids.size(), "background step"));
    for (const auto& [step, result] : background_.wait(job_, ids)) finish(*step, result);
  }

  void finish(const workflow::Step& step, const TaskResult& result) {
    record(*frame_, step, result);
    update_job_status(job_, result);
  }

  JobState& job_;
  std::shared_ptr<Frame> frame_;
  Background background_;
};

}  // namespace

Task main_task(std::shared_ptr<Frame> frame, const workflow::Step& step) {
  const auto body = [&step](StepState& state) -> Result<> {
    if (const auto* script = std::get_if<workflow::RunStep>(&step.body)) return run_script(state, *script);
    if (const auto* call = std::get_if<workflow::UsesStep>(&step.body)) return run_action(state, *call);
    return fail("only a `run` or `uses` step is allowed here");
  };
  return {std::move(frame), &step, body, Stage::main, &step.condition};
}

void run_job_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                   const std::vector<workflow::Step>& steps) {
  const auto& abort = job.shared.abort;
  JobSteps runner(job, frame);
  for (const auto& step : steps) {
    update_job_status(job, {});
    if (!abort.stop_requested()) runner.run(step);
  }
  runner.wait_for_background();
  while (!job.post_steps.empty() && !abort.stop_requested()) {
    const auto task = std::move(job.post_steps.back());
    job.post_steps.pop_back();
    task.frame->interrupt = {};
    update_job_status(job, run_task(job, task, job.status));
  }
}

Result<> run_composite_steps(JobState& job, const std::shared_ptr<Frame>& frame,
                             const std::vector<workflow::Step>& steps) {
  // An action that starts after a cancellation runs as usual.
  const bool was_cancelled = job.status == Conclusion::cancelled;
  auto status = Conclusion::success;
  std::string failed;
  for (const auto& step : steps) {
    if (frame->interrupt.stop_requested() || job.shared.abort.stop_requested()) break;
    if (!was_cancelled && job.cancel.stop_requested()) status = job.status = Conclusion::cancelled;
    const auto result = run_task(job, main_task(frame, step), status);
    record(*frame, step, result);
    if (result.conclusion == Conclusion::failure && status == Conclusion::success) {
      status = Conclusion::failure;
      failed = result.name;
    }
  }
  if (!failed.empty()) return fail("the action's step \"{}\" failed", failed);
  return {};
}

}  // namespace wheelmill::run
