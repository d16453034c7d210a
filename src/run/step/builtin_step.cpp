#include "run/step/builtin_step.hpp"

#include "base/files.hpp"
#include "run/step/step_process.hpp"
#include "run/timer.hpp"

namespace wheelmill::run {
namespace {

// When a program prints much more than this, only the end of its output is kept.
constexpr size_t max_captured_bytes = 16384;

class BuiltinStep final : public actions::Step {
 public:
  BuiltinStep(StepState& step, const workflow::BuiltinAction& action, StringMap inputs,
              workflow::ActionVersion version)
      : step_(step), action_(action), inputs_(std::move(inputs)), version_(version) {}

  std::string input(std::string_view name) const override {
    return std::string(trim(value_or(inputs_, name)));
  }

  std::string_view name() const override { return action_.name; }
  workflow::ActionVersion version() const override { return version_; }

  std::string variable(std::string_view name) const override {
    return value_or(process_environment(step_), name);
  }
  const actions::Services& services() const override { return step_.job.shared.services; }
  const forge::ForgeServer& forge_server() const override { return step_.job.actions.forge().forge_server(); }
  agent::Client& job() override { return step_.job.session.client(); }
  const agent::JobPlace& place() const override { return step_.job.session.place(); }
  std::stop_token stop() const override { return step_.stop; }

  Result<actions::Output> capture(const Strings& arguments, const std::string& directory) override {
    if (step_.stop.stop_requested()) return fail("the step was stopped");
    std::string text;
    const auto keep = [&](std::string_view piece) {
      text += piece;
      if (text.size() > 2 * max_captured_bytes)
        text = step_.job.log.mask(text).substr(max_captured_bytes / 2);
    };
    agent::Execute request{arguments, process_environment(step_),
                           directory.empty() ? place().workspace : directory};
    if (!place().lent_programs.empty()) request.environment["PATH"] += ":" + place().lent_programs;
    const int status = TRY(job().execute(request, keep, step_.stop)).status;
    return actions::Output{status, std::move(text)};
  }

  Result<std::optional<int>> execute(const agent::Execute& request, double seconds) override {
    const std::stop_source stop;
    const std::stop_callback on_stop(step_.stop, [&] { stop.request_stop(); });
    const auto timer = start_timer(seconds / 60, [&] { stop.request_stop(); });
    const int status = TRY(run_for_status(step_, request, stop.get_token()));
    if (step_.stop.stop_requested()) return fail("the step was stopped");
    return stop.stop_requested() ? std::nullopt : std::optional(status);
  }

  std::string mask(std::string_view text) const override { return step_.job.log.mask_pieces(text); }
  void log(std::string_view line) override { step_.job.log.line(line); }
  void warn(std::string_view message) override {
    step_.job.log.annotate({.level = "warning", .message = std::string(message), .from_step = true});
  }
  std::jthread waiting_for(std::string what) override { return step_.job.log.waiting_for(std::move(what)); }
  void note(std::string_view text) override { step_.job.log.note(text); }
  void announce(const store::Artifact& artifact) override { step_.job.log.artifact(artifact); }
  void annotate(store::Annotation annotation) override { step_.job.log.annotate(std::move(annotation)); }
  void report_tests(store::TestsReported tests) override { step_.job.log.tests(std::move(tests)); }
  void add_summary(std::string_view markdown) override { step_.job.log.summary(markdown); }
  void set_output(const std::string& name, const std::string& value) override {
    if (workflow::check_output_version(action_, name, version_)) step_.outputs.set(name, value);
  }
  StringMap& saved_state() override { return step_.instance->saved; }
  std::string cache_mode() const override { return step_.job.actions.cache_mode(); }
  void add_path(const std::string& directory) override {
    step_.job.add_path(place().for_workflow(directory));
  }

  void export_variable(const std::string& name, const std::string& value) override {
    step_.env[name] = value;
    step_.job.export_variable(name, value);
  }

 private:
  StepState& step_;
  const workflow::BuiltinAction& action_;
  StringMap inputs_;
  workflow::ActionVersion version_;
};

workflow::ActionVersion version_to_run(JobLog& log, const actions::Builtin& builtin,
                                       const workflow::Uses& uses) {
  const auto version = workflow::version_of(uses);
  if (!version && workflow::is_pinned_by_commit(uses) && workflow::has_listed_releases(builtin.name)) {
    log.note(
        fmt::format("{} is not a known release, so it ran as the newest one; name its version in a comment "
                    "on the same line, such as `# v4.1.0`",
                    uses.text));
  }
  return version.value_or(workflow::newest_action_version);
}

}  // namespace

const actions::Builtin* builtin_for(const workflow::Uses& uses, const Options& options) {
  if (!options.builtins || uses.kind != workflow::UsesKind::repository) return nullptr;
  return actions::find_builtin(
      join_path(value_or(options.aliases, to_lower(uses.repository), uses.repository), uses.path));
}

const actions::Builtin* builtin_for(const workflow::Uses& uses, const JobState& job) {
  const auto* builtin = builtin_for(uses, job.shared.options);
  if (builtin == nullptr || builtin->runs_on(job.session.place().os)) return builtin;
  job.log.note(fmt::format("{} is not built in for {}, so the real action was used", builtin->name,
                           job.session.place().os));
  return nullptr;
}

Result<> run_builtin(StepState& step, const actions::Builtin& builtin, const workflow::UsesStep& call) {
  StringMap inputs;
  const auto& declared = builtin.declared();
  for (const auto& input : declared.inputs) inputs.emplace(input.name, input.default_value);
  const auto version = version_to_run(step.job.log, builtin, call.uses);
  const auto warn = [&](const std::string& text) {
    if (step.task.stage == Stage::main) step.job.log.warn(text);
  };
  for (auto& [name, value] : TRY(workflow::evaluate_pairs(call.with, step.scope))) {
    if (const auto known = workflow::check_input_version(declared, name, version); !known) {
      warn(known.error().message + ", so the input is ignored");
      continue;
    }
    TRY(actions::check_input(builtin, name, value));
    if (!declared.does_nothing && workflow::find_builtin_input(declared, name) == nullptr)
      warn(fmt::format("{} has no input \"{}\"", builtin.name, name));
    inputs[to_lower(name)] = std::move(value);
  }
  BuiltinStep running(step, declared, std::move(inputs), version);
  return step.task.stage == Stage::post ? builtin.post(running) : builtin.run(running);
}

}  // namespace wheelmill::run
