#include "run/step/step_process.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "compile/activity.hpp"
#include "run/prepare/github_context.hpp"
#include "run/step/output_reader.hpp"

namespace wheelmill::run {
namespace {

// The names of the command files in the `github` context. `take_command_files` relies on this order.
constexpr std::array command_files{"path", "env", "output", "state", "step_summary"};
constexpr size_t max_summary_bytes = size_t{1} << 20;

size_t next_file_number() {
  static std::atomic<size_t> last = 0;
  return ++last;
}

Result<> take_command_files(StepState& step, const Strings& taken) {
  auto& job = step.job;
  Strings files(command_files.size());
  std::ranges::transform(taken.begin(), taken.begin() + command_files.size(), files.begin(),
                         decode_command_file);
  const bool on_windows = job.session.place().is_windows();
  for (const auto line : split_lines(files[0])) {
    if (!line.empty()) job.add_path(std::string(line));
  }
  if (files[4].size() > max_summary_bytes) {
    job.log.error({fmt::format("the step's summary is too large: {}, and the limit is 1 MiB",
                               format_size(files[4].size()))});
  } else if (!files[4].empty()) {
    job.log.summary(files[4]);
  }
  const auto exported = parse_assignments(files[1], on_windows, [&](const auto& name, auto value) {
    job.export_variable(name, std::move(value));
  });
  const auto set = parse_assignments(files[2], on_windows, [&](auto name, auto value) {
    step.outputs.set(std::move(name), std::move(value));
  });
  const auto saved = parse_assignments(files[3], on_windows, [&](const auto& name, auto value) {
    step.instance->saved[name] = std::move(value);
  });
  if (!saved) return fail("in GITHUB_STATE, {}", saved.error().message);
  if (!exported) return fail("in GITHUB_ENV, {}", exported.error().message);
  if (!set) return fail("in GITHUB_OUTPUT, {}", set.error().message);
  return {};
}

void redirect_s3(const JobState& job, StringMap& environment) {
  const auto& options = job.shared.options;
  if (options.environment.contains(forge::s3_endpoint_variable)) return;
  Strings services;
  for (const auto& service : job.session.place().services) services.push_back(service.name);
  job.actions.forge().redirects().apply_to_s3(environment, options.secrets, services);
}

}  // namespace

StringMap process_environment(const StepState& step) {
  const auto& place = step.job.session.place();
  auto environment = step.env;
  environment.emplace("CI", "true");
  environment.insert(place.environment.begin(), place.environment.end());
  environment.insert(step.job.cache_variables.begin(), step.job.cache_variables.end());

  environment["GITHUB_ACTIONS"] = "true";
  add_github_variables(step.github, environment);
  step.job.actions.forge().redirects().apply(environment);
  redirect_s3(step.job, environment);
  for (const auto& [name, value] : step.scope.contexts.find("runner")->object()) {
    environment["RUNNER_" + to_upper(name)] = json::to_text(value);
  }

  auto& path = environment["PATH"];
  for (const auto& directory : step.job.path) path.insert(0, directory + (place.is_windows() ? ";" : ":"));
  if (!place.is_windows()) environment[std::string(agent::login_path_variable)] = path;
  // The hook goes last, because a sanitizer's runtime must be preloaded first.
  if (const auto hook = value_or(place.environment, "LD_PRELOAD"); !hook.empty()) {
    auto& preload = environment["LD_PRELOAD"];
    if (!preload.contains(hook)) preload += preload.empty() ? hook : ":" + hook;
  }
  return environment;
}

std::string temporary_path(const JobState& job) {
  return fmt::format("{}/step-{}", job.session.place().temp, next_file_number());
}

void add_command_files(const JobState& job, json::Object& github) {
  const size_t number = next_file_number();
  const auto& place = job.session.place();
  for (const char* name : command_files) {
    github.set(name,
               place.for_workflow(fmt::format("{}/_runner_file_commands/{}_{}", place.temp, name, number)));
  }
}

Result<int> run_for_status(StepState& step, agent::Execute request, const std::stop_token& stop) {
  auto& job = step.job;
  request.environment = process_environment(step);
  if (request.directory.empty()) request.directory = job.session.place().workspace;
  job.actions.forge().redirects().apply_to_twine(request.write_before, request.environment);
  for (const char* name : command_files) {
    const auto& path =
        request.take_after.emplace_back(job.session.place().from_workflow(step.github.find(name)->string()));
    request.write_before[path] = "";
  }
  // This file says whether the step compiled anything. Only then is a second round trip needed.
  const auto& compile_log = job.session.place().compile_log;
  request.take_after.push_back(compile_log.empty() ? "" : compile::news_path(compile_log));

  OutputReader reader(step);
  const auto exit = job.session.client().execute(request, [&](auto piece) { reader.take(piece); }, stop);
  reader.finish();
  TRY(exit);

  if (!exit->taken.back().empty()) job.watch.catch_up();
  // A build system may ignore a failed compile, but a failed cache verification must always fail the step.
  if (job.watch.take_failed_verification()) step.command_failed = true;
  const auto taken = take_command_files(step, exit->taken);
  if (exit->status == 0) TRY(taken);
  if (!taken) job.log.error(taken.error());
  return exit->status;
}

Result<> run_process(StepState& step, agent::Execute request) {
  const int status = TRY(run_for_status(step, std::move(request), step.stop));
  if (status != 0) return fail("the step ended with status {}", status);
  return {};
}

}  // namespace wheelmill::run
