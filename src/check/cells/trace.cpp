#include "check/cells/trace.hpp"

#include <algorithm>

#include "check/cells/script_trace.hpp"

namespace wheelmill::check {
namespace {

using workflow::Template;

constexpr size_t max_trace_work = 1000000;
constexpr size_t max_traces = 8192;
constexpr int max_call_depth = 4;

bool is_about_gpus(std::string_view text) {
  return contains_any(text, "torch TORCH cuda CUDA rocm arch=sm_ arch=compute_");
}

// Applies an `if` to the frame. Returns false if the condition is known to be false. An unknown condition
// lowers the certainty, unless it has the same result in all cells.
bool apply_condition(const Template& condition, Frame& frame) {
  if (const auto holds = known_condition(condition, frame.knowledge)) return *holds;
  frame.unknown_conditions += condition.text + "\n";
  const auto uses = [&](std::string_view context) { return uses_context(condition, context); };
  const bool has_unknown_cell =
      (uses("matrix") && !frame.knowledge.matrix) || (uses("inputs") && frame.knowledge.inputs);
  if (has_unknown_cell || uses("env") || uses("steps") || uses("runner") ||
      uses_function(condition, "hashFiles")) {
    frame.certainty = Certainty::doubtful;
  } else if (uses("matrix") || uses_function(condition, "failure")) {
    frame.certainty = std::min(frame.certainty, Certainty::likely);
  }
  return true;
}

void allow_failure(const Template& continue_on_error, Frame& frame) {
  if (continue_on_error && known_value(continue_on_error, frame.knowledge) != json::Value(false)) {
    frame.certainty = std::min(frame.certainty, Certainty::likely);
  }
}

// Builds the `inputs` context of a called workflow or action. Inputs that are not passed get their defaults.
template <class Input>
json::Object inputs_for(const std::vector<Input>& declared, const Template& given,
                        const Knowledge& knowledge) {
  json::Object inputs;
  for (const auto& input : declared) {
    const auto& fallback = input.default_value;
    if (given.form == workflow::Form::expression) break;
    if (fallback.form != workflow::Form::expression)
      inputs.set(input.name.text, fallback ? fallback.literal : "");
  }
  for (const auto& entry : given.entries) {
    auto value = known_value(entry.value, knowledge);
    inputs.set(entry.key.text, value ? std::move(*value) : known_text(entry.value, knowledge));
  }
  return inputs;
}

void note_upload(const StepView& step, const Frame& frame, Trace& trace) {
  const auto text_of = [&](std::string_view input) { return known_text(step.input(input), frame.knowledge); };
  const bool is_artifact = step.uses("actions/upload-artifact");
  if (!is_artifact && !step.uses("actions/upload-release-asset") &&
      !step.uses("svenstaro/upload-release-action"))
    return;
  const auto& name = step.input(is_artifact ? "name" : "asset_name");
  Upload upload{frame.place(name ? name.span : step.action->uses.span), frame.certainty, &step,
                known_text(name, frame.knowledge)};
  upload.unknown_conditions = frame.unknown_conditions;
  upload.overwrites = !is_any_of(text_of("overwrite"), "false") && step.input("overwrite");
  if (is_artifact) {
    if (text_of("archive") == "false" || step.action->with.form == workflow::Form::expression) return;
    if (upload.name.empty()) upload.name = "artifact";
    // With "ignore", the step expects that some cells have no files and upload nothing.
    if (text_of("if-no-files-found") == "ignore")
      upload.certainty = std::min(upload.certainty, Certainty::likely);
  } else {
    if (upload.name.empty() || text_of("file_glob") == "true") return;
    note_local_version(upload.name, upload.place, frame.certainty, trace);
    // Assume that the upload URL names the same release in every cell, unless the URL uses the matrix.
    const auto& url = step.input("upload_url");
    upload.release = fmt::format("{} {} {}", uses_context(url, "matrix") ? text_of("upload_url") : url.text,
                                 text_of("tag"), text_of("repo_name"));
    if (uses_context(url, "steps")) upload.certainty = std::min(upload.certainty, Certainty::likely);
  }
  trace.uploads.push_back(std::move(upload));
}

class CellTracer {
 public:
  explicit CellTracer(Repository& repository) : repository_(repository) {}

  std::vector<Trace> trace(const Outline& outline) && {
    for (const auto& job : outline.jobs) {
      const bool is_traced = is_worth_tracing(outline, job);
      for (const auto& cell : job.cells) {
        if (is_traced) run_job(outline, job, {cell.knowledge()}, {&job, &cell}, 0);
        if (!is_traced && use_budget(1)) traces_.push_back({&job, &cell});
      }
    }
    return std::move(traces_);
  }

 private:
  bool is_worth_tracing(const Outline& outline, const JobView& job) {
    return job.job->call || reads_scripts(outline) ||
           std::ranges::any_of(job.steps, [](const StepView& step) {
             return step.action &&
                    (is_local(step.action->uses) || step.action->uses.repository.contains("upload-"));
           });
  }

  bool reads_scripts(const Outline& outline) {
    const auto [entry, is_new] = about_gpus_.try_emplace(&outline);
    if (is_new) entry->second = is_about_gpus(outline.loaded.text);
    return entry->second;
  }

  bool use_budget(size_t work) {
    work_ += work;
    return work_ <= max_trace_work && traces_.size() < max_traces;
  }

  StringMap variables_of(const Template& env, const Frame& frame, Trace& trace) {
    StringMap variables;
    if (!use_budget(env.entries.size())) return variables;
    for (const auto& entry : env.entries) {
      const auto& value = variables[entry.key.text] = known_text(entry.value, frame.knowledge);
      note_variable(entry.key.text, value, frame.place(entry.value.span), frame.certainty, trace);
    }
    return variables;
  }

  // `initial_trace` identifies the cell of the checked file that this job is traced for.
  void run_job(const Outline& outline, const JobView& view, Frame frame, const Trace& initial_trace,
               int depth) {
    const auto& job = *view.job;
    if (!use_budget(1) || !apply_condition(job.condition, frame)) return;
    CellState state{initial_trace};
    for (const auto* mode : {&outline.workflow.cache_mode, &job.cache_mode}) {
      if (*mode) state.trace.cache_mode = mode->text;
    }
    if (job.call) return run_call(*job.call, std::move(frame), state.trace, depth);
    allow_failure(job.continue_on_error, frame);

    state.trace.running_job = &view;
    state.trace.runs_on = known_text(job.runs_on, frame.knowledge);
    const auto of_workflow = variables_of(outline.workflow.env, frame, state.trace);
    const auto of_job = variables_of(job.env, frame, state.trace);
    frame.knowledge.env = {&of_workflow, &of_job, &state.exported};
    const auto image =
        known_text(job.container["image"] ? job.container["image"] : job.container, frame.knowledge);
    if (constexpr std::string_view name = "nvidia/cuda:"; image.contains(name) && image.contains("devel")) {
      add_toolkit(image.substr(image.find(name) + name.size()), frame, state.trace);
    }
    for (const auto& step : view.steps) run_step(outline, step, frame, state, depth);
    if (use_budget(0)) traces_.push_back(std::move(state.trace));
  }

  void run_call(const workflow::WorkflowCall& call, Frame frame, const Trace& initial_trace, int depth) {
    const auto* callee = depth < max_call_depth ? repository_.workflow(call.uses) : nullptr;
    const auto* trigger = callee ? find_trigger(callee->workflow, "workflow_call") : nullptr;
    // Keep a trace even if the called workflow is unknown, so that rules can still check the cell's matrix
    // values.
    if (!trigger || !callee->loaded.errors.empty()) return traces_.push_back(initial_trace);
    const auto inputs = inputs_for(trigger->inputs, call.with, frame.knowledge);
    frame.caller = frame.caller.value_or(call.uses.span);
    for (const auto& job : callee->jobs) {
      for (const auto& cell : job.cells) {
        if (!use_budget(1)) return;
        frame.knowledge = cell.knowledge();
        frame.knowledge.inputs = &inputs;
        run_job(*callee, job, frame, initial_trace, depth + 1);
      }
    }
  }

  void run_step(const Outline& outline, const StepView& step, const Frame& outer, CellState& state,
                int depth) {
    const bool matters = step.action || reads_scripts(outline) || step.script.text.contains("GITHUB_ENV");
    if (!use_budget(1) || !matters ||
        !use_budget(step.script.commands.size() + step.script.text.size() / 100))
      return;
    auto frame = outer;
    if (!apply_condition(step.step->condition, frame)) return;
    allow_failure(step.step->continue_on_error, frame);
    const auto variables = variables_of(step.step->env, frame, state.trace);
    frame.knowledge.env.push_back(&variables);
    if (step.run) {
      const auto [summary, is_new] = summaries_.try_emplace(&step);
      if (is_new) summary->second = summarize_script(step.script);
      trace_script(step, summary->second, frame, state);
    }
    if (step.action) run_action(step, std::move(frame), state, depth);
  }

  void run_action(const StepView& step, Frame frame, CellState& state, int depth) {
    const auto& uses = step.action->uses;
    if (const auto* local = depth < max_call_depth ? repository_.action(uses) : nullptr) {
      const auto inputs = inputs_for(local->action->inputs, step.action->with, frame.knowledge);
      frame.knowledge.inputs = &inputs;
      frame.caller = frame.caller.value_or(uses.span);
      for (const auto& inner : local->jobs[0].steps) run_step(*local, inner, frame, state, depth + 1);
    } else if (const auto& python = step.input("python-version")) {
      state.python = python_version(known_text(python, frame.knowledge));
      state.python_is_sure = step.uses("actions/setup-python") && frame.certainty == Certainty::sure &&
                             !step.input("update-environment");
    } else if (step.uses("jimver/cuda-toolkit")) {
      add_toolkit(known_text(step.input("cuda"), frame.knowledge), frame, state.trace);
    } else if (contains_any(uses.repository, "conda mamba pixi setup-uv pyenv")) {
      state.python_is_sure = false;
    } else {
      note_upload(step, frame, state.trace);
    }
  }

  static void add_toolkit(std::string_view version, const Frame& frame, Trace& trace) {
    auto toolkit = cuda_version_at(version);
    if (!toolkit || !toolkit->has_minor) return;
    toolkit->is_derived |= frame.certainty == Certainty::doubtful;
    trace.toolkits.push_back(*toolkit);
  }

  Repository& repository_;
  std::vector<Trace> traces_;
  std::map<const Outline*, bool> about_gpus_;
  std::map<const StepView*, ScriptSummary> summaries_;
  size_t work_ = 0;
};

}  // namespace

std::vector<Trace> trace_cells(const Outline& outline, Repository& repository) {
  return CellTracer(repository).trace(outline);
}

}  // namespace wheelmill::check
