#include "run/job/job.hpp"

#include "agent/outer/gpus.hpp"
#include "backend/labels.hpp"
#include "backend/session.hpp"
#include "base/tree_usage.hpp"
#include "run/job/job_containers.hpp"
#include "run/job/job_life.hpp"
#include "run/timer.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

class Attempts {
 public:
  Attempts(Shared& shared, const Assignment& assignment)
      : shared_(shared),
        assignment_(assignment),
        runner_labels_(labels_of(assignment.cell)),
        log_(shared.events, assignment.number, name(), shared.masker, shared.abort) {}

  CellResult run() {
    const auto runner = backend::choose_runner(shared_.options.runners, runner_labels_);
    auto result = runner ? run_on(*runner) : failure(runner.error(), true);
    result.seconds = start_ ? seconds_since(*start_) : 0;
    result.reason = log_.mask(result.reason);
    return result;
  }

 private:
  CellResult run_on(const backend::Runner& runner) {
    const auto spec = make_spec(runner.offer);
    if (!spec) return failure(spec.error(), false);
    for (int retries = 0;; ++retries) {
      const auto session = shared_.make_session(runner.offer, {time_limit_of(assignment_).value_or(0)});
      auto result = attempt(runner, *spec, *session);
      result.runner = runner.name;
      result.machine = session->machine();
      result.is_remote = runner.offer.is_remote();
      const auto loss = result.conclusion == Conclusion::failure ? find_loss(*session) : std::nullopt;
      if (!loss) return result;

      result.reason = loss->reason;
      result.no_machine = false;
      result.left_directory.clear();
      if (!loss->is_worth_retrying || retries == runner.offer.slurm.retries ||
          assignment_.cancel.stop_requested())
        return result;
      log_.warn(fmt::format("the job starts again because {}", loss->reason));
      log_.note(fmt::format("{} started again because {}", name(), loss->reason));
      withdraw_artifacts();
    }
  }

  std::optional<backend::Loss> find_loss(const JobSession& session) {
    const auto wait = log_.waiting_for("Slurm to say how the job ended");
    return session.loss();
  }

  Result<agent::JobSpec> make_spec(const backend::Offer& offer) {
    auto spec = shared_.options.job_spec;
    spec.gpus = backend::gpus_for(offer, runner_labels_);
    spec.asks_for_windows = std::ranges::any_of(runner_labels_, backend::means_windows);
    TRY(add_containers(shared_.options, assignment_, offer, log_, spec));
    return backend::spec_for(offer, std::move(spec));
  }

  CellResult attempt(const backend::Runner& runner, const agent::JobSpec& spec, JobSession& session) {
    const auto& offer = runner.offer;
    auto opened = session.open(
        shared_.options.agent_program, spec,
        [&](const agent::Progress& progress) { on_progress(progress, offer); }, assignment_.cancel);
    if (!unfinished_line_.empty()) log_.line(std::exchange(unfinished_line_, {}));
    if (!opened) {
      if (assignment_.cancel.stop_requested()) return {Conclusion::cancelled};
      if (opened.error().kind == Error::Kind::no_sandbox)
        opened.error().help += ". " + way_without_sandbox(runner, session.is_root());
      // A service container that fails to start counts as the workflow's failure, not as a missing machine.
      return failure(opened.error(), spec.services.empty() || session.machine().empty());
    }
    log_job_place(session.place());
    const auto ended = run_in_session(shared_, assignment_, session, log_);
    auto result = ended ? *ended : failure(ended.error(), false);

    const auto removal = log_.waiting_for("the removal of its files");
    // Measure the directory itself. The change in free space would include what other jobs wrote meanwhile.
    if (!offer.is_remote() && result.conclusion == Conclusion::success)
      result.disk_bytes = usage_of(session.place().job_directory).bytes;
    if (const auto agent_errors = session.close(); !trim(agent_errors).empty()) log_.warn(trim(agent_errors));
    return result;
  }

  std::string way_without_sandbox(const backend::Runner& runner, bool is_root) const {
    const auto flags = fmt::format(
        "{}{}", runner.name.empty() && !runner.offer.is_remote() ? "--backend host" : "--no-sandbox",
        is_root ? " --allow-root" : "");
    const auto& options = shared_.options;
    const auto way = options.job_spec.offline || options.run_number.empty()
                         ? fmt::format("add `{}` to your command, and leave out `--offline`", flags)
                         : fmt::format("use `wheelmill rerun {} --failed {}`", options.run_number, flags);
    return "To run the workflow without a sandbox, read it first, and then " + way;
  }

  void on_progress(const agent::Progress& progress, const backend::Offer& offer) {
    using enum agent::Progress::Kind;
    if (progress.kind == waiting) return log_.waits_for(progress.text);
    begin();
    if (progress.kind == admitted) {
      if (offer.is_remote()) log_.line("On " + progress.text);
      return;
    }
    // Log only complete lines, because a secret that is split across two pieces would not be masked.
    unfinished_line_ += progress.text;
    const size_t whole = unfinished_line_.rfind('\n') + 1;
    log_.lines(std::string_view(unfinished_line_).substr(0, whole));
    unfinished_line_.erase(0, whole);
  }

  void log_job_place(const agent::JobPlace& place) {
    if (place.is_windows()) log_.expect_code_pages();
    for (const auto& secret : place.secrets) log_.add_secret(secret);
    if (!place.gpus.empty()) log_.line("With " + agent::describe_gpus(place.gpus));
    for (const auto& note : place.notes) log_.note(note);
    for (const auto& note : backend::differences(runner_labels_, place)) log_.note(note);
    if (assignment_.job.environment)
      log_.note("an `environment` has no protection rules here, and no secrets or variables of its own");
  }

  // Marks the job as started. Its duration does not include the time that it spent in a queue.
  void begin() {
    if (start_) return;
    start_ = Clock::now();
    shared_.events.emit(store::JobStarted{assignment_.number});
  }

  CellResult failure(const Error& error, bool no_machine) {
    begin();
    log_.error(error);
    return {.conclusion = Conclusion::failure,
            .reason = log_.mask_pieces(error.message),
            .no_machine = no_machine};
  }

  void withdraw_artifacts() {
    for (const auto& artifact : log_.own_artifacts()) {
      auto removed = shared_.services.artifacts.remove(artifact);
      if (!removed) continue;
      removed->files.clear();
      log_.artifact(*removed);
    }
  }

  std::string name() const { return assignment_.invocation.name_prefix + assignment_.cell.name; }

  Shared& shared_;
  const Assignment& assignment_;
  Strings runner_labels_;
  JobLog log_;
  std::optional<Clock::time_point> start_;
  std::string unfinished_line_;
};

}  // namespace

Strings labels_of(const plan::Cell& cell) {
  auto labels = cell.runs_on;
  if (!cell.runner_group.empty()) labels.push_back(cell.runner_group);
  return labels;
}

CellResult run_job(Shared& shared, const Assignment& assignment) {
  return Attempts(shared, assignment).run();
}

}  // namespace wheelmill::run
