#include "run/schedule/matrix.hpp"

#include <algorithm>
#include <atomic>

#include "base/slow_wait.hpp"
#include "run/schedule/call.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

// The queue in which a cell waits for a slot. GPU runners and remote runners have their own queues, so that
// their cells do not block the others.
struct QueueChoice {
  std::string name;
  size_t slots = 1;
  bool is_local = true;
};

QueueChoice queue_for(const Options& options, const plan::Cell& cell) {
  const auto labels = labels_of(cell);
  const auto runner = backend::choose_runner(options.runners, labels).value_or(backend::Runner{});
  if (runner.offer.is_remote()) return {"remote " + runner.name, runner.offer.jobs_at_once(), false};
  return {runner.offer.gpus && runner.offer.gpus->count != 0 ? "gpu " + runner.name : "",
          options.parallel_jobs};
}

class Matrix {
 public:
  Matrix(Shared& shared, const Invocation& invocation, const workflow::Job& job, const expr::Scope& scope,
         const plan::Expansion& expansion, bool after_new_work)
      : shared_(shared),
        invocation_(invocation),
        job_(job),
        scope_(scope),
        expansion_(expansion),
        after_new_work_(after_new_work) {}

  JobResult run(const std::stop_token& run_cancelled) {
    const std::stop_callback on_cancel(run_cancelled, [&] { cancel_.request_stop(); });
    // A call of a reusable workflow is not queued itself. The called jobs appear in its place.
    for (const auto& cell : expansion_.cells)
      numbers_.push_back(job_.call ? 0 : shared_.queue(invocation_, job_, cell));
    // Each cell needs its own worker if it joins a concurrency group, calls a workflow, or uses a different
    // queue than the others. Otherwise, more workers than slots would be idle.
    const auto first = queue_for(shared_.options, expansion_.cells.front());
    const bool same_queue = std::ranges::all_of(expansion_.cells, [&](const auto& cell) {
      return queue_for(shared_.options, cell).name == first.name;
    });
    const size_t useful_workers =
        job_.concurrency || job_.call || !same_queue ? expansion_.cells.size() : first.slots;
    std::vector<std::jthread> workers(
        std::min({expansion_.max_parallel, expansion_.cells.size(), useful_workers}));
    for (auto& worker : workers) {
      worker = std::jthread([this] {
        while (run_next_cell()) {
        }
      });
    }
    workers.clear();
    return std::move(result_);
  }

 private:
  bool run_next_cell() {
    std::unique_lock lock(mutex_);
    if (next_ == expansion_.cells.size()) return false;
    const auto& cell = expansion_.cells[next_];
    const std::stop_source cancel;
    Assignment assignment{invocation_,
                          job_,
                          cell,
                          plan::cell_scope(scope_, cell),
                          numbers_[next_++],
                          cancel.get_token(),
                          invocation_.groups,
                          after_new_work_};
    if (const auto* kept = find_kept(assignment)) {
      lock.unlock();
      finish(assignment, keep(*kept, assignment));
      return true;
    }
    // The ticket is taken under the lock, so that cells start in matrix order.
    const auto queue = queue_for(shared_.options, cell);
    auto& slots = shared_.queues.find(queue.name, queue.slots);
    std::optional<Slots::Ticket> ticket;
    if (!job_.call && !job_.concurrency) ticket.emplace(slots);
    lock.unlock();

    const std::stop_callback on_cancel(cancel_.get_token(), [&] { cancel.request_stop(); });
    const auto membership =
        join_concurrency_group(shared_, job_.concurrency, assignment.scope, assignment.groups, cancel);
    CellResult result{Conclusion::cancelled};
    if (!membership) {
      result = {Conclusion::failure, shared_.masker.mask_pieces(error_as_text(membership.error()))};
    } else if (job_.call && !cancel.stop_requested()) {
      result = run_call(shared_, assignment);
    } else if (!job_.call && wait_for_slot(ticket ? *ticket : ticket.emplace(slots), queue, assignment)) {
      result = queue.is_local ? run_when_admitted(assignment) : run_job(shared_, assignment);
    }
    if (membership && *membership && (*membership)->is_displaced() &&
        result.conclusion == Conclusion::cancelled) {
      result.reason = "a later run or job in its concurrency group took its place";
    }
    // Finish while the slot is still held. Otherwise another cell could start before fail-fast cancels it.
    finish(assignment, std::move(result));
    return true;
  }

  void report_wait(const Assignment& assignment, std::string_view what) {
    shared_.events.emit(
        store::Note{shared_.masker.mask(fmt::format("{} waits for {}", shown_name(assignment), what)), true,
                    assignment.number});
  }

  // A long wait for a slot is reported only once for each matrix.
  bool wait_for_slot(Slots::Ticket& ticket, const QueueChoice& queue, const Assignment& assignment) {
    const auto wait = tell_if_slow([&] {
      if (reported_slot_wait_.exchange(true)) return;
      report_wait(assignment,
                  fmt::format("another cell to end, because {} allows {} at once",
                              queue.is_local ? "--parallel" : "its runner's max_jobs", queue.slots));
    });
    return ticket.wait(assignment.cancel);
  }

  const KeptCell* find_kept(const Assignment& assignment) const {
    if (after_new_work_ || job_.call) return nullptr;
    const auto found = shared_.kept.find(key_of(invocation_, job_, assignment.cell));
    return found != shared_.kept.end() && found->second.name == shown_name(assignment) ? &found->second
                                                                                       : nullptr;
  }

  std::string shown_name(const Assignment& assignment) const {
    return shared_.masker.mask(invocation_.name_prefix + assignment.cell.name);
  }

  CellResult keep(const KeptCell& cell, const Assignment& assignment) {
    const auto wait = tell_if_slow([&] { report_wait(assignment, "its artifacts from the earlier run"); });
    const auto restored =
        restore_kept_cell(cell, assignment.number, shared_.services.artifacts, shared_.services.scratch,
                          [&](const store::Event& event) { shared_.events.emit(event); });
    if (!restored) return {Conclusion::failure, error_as_text(restored.error())};
    return {.outputs = {cell.end.outputs.begin(), cell.end.outputs.end()},
            .seconds = cell.end.seconds,
            .is_new_work = false,
            .kept_from = cell.end.kept_from};
  }

  CellResult run_when_admitted(const Assignment& assignment) {
    const auto job =
        fmt::format("{} {} {}", shared_.options.job_spec.repository_name, invocation_.workflow.file, job_.id);
    const auto on_wait = [&](const std::string& reason) { report_wait(assignment, reason); };
    const auto claim = shared_.admission.enter(job, on_wait, assignment.cancel);
    if (!claim) return {Conclusion::cancelled};
    auto result = run_job(shared_, assignment);
    if (result.conclusion == Conclusion::success) shared_.admission.record_disk_usage(job, result.disk_bytes);
    return result;
  }

  void finish(const Assignment& assignment, CellResult result) {
    const bool failed = result.conclusion == Conclusion::failure;
    const bool tolerated =
        failed && workflow::evaluate_boolean(job_.continue_on_error, assignment.scope).value_or(false);
    const std::lock_guard lock(mutex_);
    if (tolerated) result.reason += ", which continue-on-error allows";
    if (result.conclusion == Conclusion::cancelled && result.reason.empty()) result.reason = cancel_reason_;
    if (!result.shown_by_callee) {
      const auto number = job_.call ? shared_.queue(invocation_, job_, assignment.cell) : assignment.number;
      shared_.events.emit(store::JobFinished{number,
                                             result.conclusion,
                                             result.seconds,
                                             result.reason,
                                             result.no_machine,
                                             {result.outputs.begin(), result.outputs.end()},
                                             result.kept_from,
                                             result.left_directory,
                                             result.runner,
                                             result.machine,
                                             result.is_remote});
    }

    result_.conclusion = worse(result_.conclusion, tolerated ? Conclusion::success : result.conclusion);
    result_.has_new_work |= result.is_new_work;
    for (auto& [name, value] : result.outputs) {
      if (!value.empty()) result_.outputs.set(name, std::move(value));
    }
    if (failed && !tolerated && expansion_.fail_fast && !cancel_.stop_requested()) {
      cancel_reason_ =
          fmt::format("{} failed, and fail-fast is on", shared_.masker.mask(assignment.cell.name));
      cancel_.request_stop();
    }
  }

  Shared& shared_;
  const Invocation& invocation_;
  const workflow::Job& job_;
  const expr::Scope& scope_;
  const plan::Expansion& expansion_;
  bool after_new_work_;
  std::vector<store::JobNumber> numbers_;
  std::stop_source cancel_;
  std::atomic<bool> reported_slot_wait_ = false;

  std::mutex mutex_;
  size_t next_ = 0;
  std::string cancel_reason_;
  JobResult result_;
};

}  // namespace

Conclusion worse(Conclusion a, Conclusion b) {
  for (const auto conclusion : {Conclusion::failure, Conclusion::cancelled, Conclusion::success}) {
    if (a == conclusion || b == conclusion) return conclusion;
  }
  return Conclusion::skipped;
}

JobResult run_cells(Shared& shared, const Invocation& invocation, const workflow::Job& job,
                    const expr::Scope& scope, const plan::Expansion& expansion, bool after_new_work,
                    const std::stop_token& cancel) {
  return Matrix(shared, invocation, job, scope, expansion, after_new_work).run(cancel);
}

}  // namespace wheelmill::run
