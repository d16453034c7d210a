#include "run/job/job_life.hpp"

#include <atomic>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "json/json.hpp"
#include "run/job/failure_context.hpp"
#include "run/job/saved_wheels.hpp"
#include "run/prepare/github_context.hpp"
#include "run/step/action_step.hpp"
#include "run/step/container_step.hpp"
#include "run/step/steps.hpp"
#include "run/timer.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

// GitHub's limits: how long the last steps of a cancelled job may take, and the total size of a job's
// outputs.
constexpr double default_cancel_minutes = 5;
constexpr size_t max_outputs_bytes = size_t{1} << 20;

// Implements hashFiles(): the SHA-256 of the SHA-256 digests of the matching files in the workspace.
Result<std::string> hash_files(JobSession& session, const Strings& patterns) {
  const auto& place = session.place();
  const Strings globs(patterns.begin() + (patterns.front() == "--follow-symbolic-links" ? 1 : 0),
                      patterns.end());
  auto files = TRY(
      session.client().find_files({place.from_workflow(join(globs, "\n")), place.workspace, place.home()}));
  std::erase_if(files, [&](const auto& file) { return !is_within(file, place.workspace); });
  hash::Sha256 all;
  for (const auto& file : files) {
    hash::Sha256 one;
    TRY(session.client().stream_file(file, [&](auto piece) { one.add(piece); }, {}));
    all.add(one.bytes());
  }
  return files.empty() ? "" : all.hex();
}

bool is_enabled(const Assignment& assignment, const char* name) {
  const auto& secret = assignment.invocation.secrets[name];
  const auto& value = secret.is(json::Kind::null) ? (*assignment.scope.contexts.find("vars"))[name] : secret;
  return equal_ignoring_case(value.string(), "true");
}

expr::Scope job_scope(const JobState& state, const Frame& frame) {
  return current_scope(state, frame, frame.github, state.env, state.status);
}

// Without `permissions`, GitHub uses the repository's settings. Those are unknown here, so writing is
// allowed.
bool may_write_contents(const Assignment& assignment) {
  const auto& invocation = assignment.invocation;
  const auto& permissions =
      workflow::permissions_of(invocation.workflow, assignment.job, invocation.permissions);
  return !permissions || permissions.text == "write-all" || permissions["contents"].text == "write";
}

std::string github_cache_mode(const Assignment& assignment) {
  if (auto mode = cache_mode_of(assignment.invocation, assignment.job); !mode.empty()) return mode;
  const auto& github = *assignment.scope.contexts.find("github");
  const auto default_branch = "refs/heads/" + github["event"]["repository"]["default_branch"].string();
  return store::default_cache_mode(github["event_name"].string(), github["ref"].string() == default_branch);
}

Result<> set_up(JobState& state, Frame& frame, const Assignment& assignment) {
  const auto& place = state.session.place();
  const auto event_path = place.temp + "/_github_workflow/event.json";
  TRY(state.actions.open_forge(may_write_contents(assignment)));
  state.scope = assignment.scope;
  state.scope.contexts =
      contexts_for_job(assignment.scope.contexts, state.actions.forge().forge_server().url);
  frame.github = state.scope.contexts.find("github")->object();
  frame.github.set("job", assignment.job.id);
  frame.github.set("workspace", place.for_workflow(place.workspace));
  frame.github.set("event_path", place.for_workflow(event_path));
  TRY(state.session.client().write_file(event_path,
                                        json::to_json(*frame.github.find("event"), json::JsonStyle::pretty)));

  json::Object runner{{"os", place.os},
                      {"arch", place.arch},
                      {"name", "wheelmill"},
                      {"environment", "self-hosted"},
                      {"temp", place.for_workflow(place.temp)},
                      {"tool_cache", place.for_workflow(place.tool_cache)},
                      {"workspace", place.for_workflow(parent_path(place.workspace))}};
  state.debug = state.echo_commands = is_enabled(assignment, "ACTIONS_STEP_DEBUG");
  if (state.debug) runner.set("debug", "1");
  state.scope.contexts.set("runner", std::move(runner));
  state.scope.contexts.set("secrets", assignment.invocation.secrets);
  state.scope.hash_files = [&session = state.session](const Strings& patterns) {
    return hash_files(session, patterns);
  };

  const auto add = [&](const workflow::Template& pairs, StringMap& into) -> Result<> {
    for (auto& [name, value] : TRY(workflow::evaluate_pairs(pairs, job_scope(state, frame)))) {
      state.set_variable(into, name, std::move(value));
    }
    return {};
  };
  for (const auto& [name, value] : state.shared.options.environment)
    state.set_variable(state.env, name, value);
  TRY(add(assignment.invocation.workflow.env, state.env));
  TRY(add(assignment.job.env, state.env));
  TRY(add(assignment.invocation.workflow.run_defaults, state.run_defaults));
  return add(assignment.job.run_defaults, state.run_defaults);
}

Result<workflow::Pairs> read_outputs(JobState& state, const workflow::Job& job, const Frame& frame) {
  auto outputs = TRY(workflow::evaluate_pairs(job.outputs, job_scope(state, frame)));
  // This job's forge URL stops working when the job ends. Replace it with a placeholder that later jobs fill
  // in.
  for (auto& [name, value] : outputs)
    value = replace_all(value, state.actions.forge().forge_server().url, forge::placeholder_forge_url);
  size_t size = 0;
  std::erase_if(outputs, [&](const auto& output) {
    const bool secret = state.log.finds_secret(output.second);
    if (secret)
      state.log.warn(fmt::format("the output \"{}\" is dropped, since it may hold a secret", output.first));
    size += output.second.size();
    return secret;
  });
  if (size > max_outputs_bytes)
    return fail("the job's outputs are too large: {}, and the limit is 1 MiB", format_size(size));
  return outputs;
}

}  // namespace

Result<double> time_limit_of(const Assignment& assignment) {
  return TRY(workflow::evaluate_number(assignment.job.timeout_minutes, assignment.scope)).value_or(0);
}

Result<CellResult> run_in_session(Shared& shared, const Assignment& assignment, JobSession& session,
                                  JobLog& log) {
  const auto limit = TRY(time_limit_of(assignment));
  const auto cancel_minutes =
      TRY(workflow::evaluate_number(assignment.job.cancel_timeout_minutes, assignment.scope))
          .value_or(default_cancel_minutes);

  const auto hang_up = [&] { session.client().hang_up(); };
  std::stop_source cancel;
  std::jthread cancel_timer;
  const std::stop_callback start_cancel_timer(cancel.get_token(),
                                              [&] { cancel_timer = start_timer(cancel_minutes, hang_up); });
  const std::stop_callback on_cancel(assignment.cancel, [&] { cancel.request_stop(); });
  const std::stop_callback on_abort(shared.abort, hang_up);
  std::atomic<bool> timed_out = false;
  const auto expire = [&] {
    timed_out = true;
    cancel.request_stop();
  };
  const auto timer = limit > 0 ? start_timer(limit, expire) : std::jthread();

  JobActions actions(shared, session, log, github_cache_mode(assignment));
  JobWatch watch(session, log);
  const auto remote_cache =
      TRY(connect_remote_cache(shared.remote, session, cache_mode_of(assignment.invocation, assignment.job)));
  JobState state{shared, session, log, actions, watch, cancel.get_token(), remote_cache.variables};
  const auto frame = std::make_shared<Frame>(Frame{.origin = assignment.invocation.origin});
  TRY(set_up(state, *frame, assignment));
  const auto prepared = prepare_actions(state, frame, assignment.job.steps);
  if (!cancel.stop_requested()) TRY(prepared);
  run_job_steps(state, frame, assignment.job.steps);
  show_service_logs(state);
  if (state.status != Conclusion::success || cancel.stop_requested()) save_wheels(shared, session, log);
  auto outputs = TRY(read_outputs(state, assignment.job, *frame));
  CellResult result{state.status, state.reason, std::move(outputs)};
  if (cancel.stop_requested()) {
    result.conclusion = Conclusion::cancelled;
    result.reason = timed_out ? fmt::format("it ran past its limit of {} minutes", limit) : "";
  }
  if ((timed_out || result.conclusion == Conclusion::failure) && state.failure_context &&
      shared.options.job_spec.max_kept_jobs > 0 && !session.place().is_windows() &&
      save_failure_context(session.client(), session.place(), *state.failure_context, log)) {
    result.left_directory = session.place().job_directory;
  }
  return result;
}

}  // namespace wheelmill::run
