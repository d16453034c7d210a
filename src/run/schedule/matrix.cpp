#include "run/schedule/matrix.hpp"

#include <algorithm>
#include <atomic>

#include "base/slow_wait.hpp"
#include "run/schedule/call.hpp"

namespace wheelmill::run {
namespace {

using store::Conclusion;

// Where a cell waits for its turn. Those that wait for a GPU or for another machine must not hold up the
// others.
struct Line {
  std::string name;
  size_t width = 1;
  bool is_local = true;
};

Line line_for(const Options& options, const plan::Cell& cell) {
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
    // A call shows as the jobs that it calls.
    for (const auto& cell : expansion_.cells)
      numbers_.push_back(job_.call ? 0 : shared_.queue(invocation_, job_, cell));
    // All cells join their concurrency groups at once, and so do cells that wait in different lines.
    const auto first = line_for(shared_.options, expansion_.cells.front());
    const bool one_line = std::ranges::all_of(expansion_.cells, [&](const auto& cell) {
      return line_for(shared_.options, cell).name == first.name;
    });
    const size_t useful = job_.concurrency || job_.call || !one_line ? expansion_.cells.size() : first.width;
    std::vector<std::jthread> workers(std::min({expansion_.max_parallel, expansion_.cells.size(), useful}));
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
    // Taken under the lock, so that cells reach the machine in their order.
    const auto line = line_for(shared_.options, cell);
    auto& slots = shared_.queues.find(line.name, line.width);
    std::optional<Slots::Ticket> ticket;
    if (!job_.call && !job_.concurrency) ticket.emplace(slots);
    lock.unlock();

    const std::stop_callback on_cancel(cancel_.get_token(), [&] { cancel.request_stop(); });
    const auto turn = take_turn(shared_, job_.concurrency, assignment.scope, assignment.groups, cancel);
    CellResult result{Conclusion::cancelled};
    if (!turn) {
      result = {Conclusion::failure, shared_.masker.mask_pieces(one_message(turn.error()))};
    } else if (job_.call && !cancel.stop_requested()) {
      result = run_call(shared_, assignment);
    } else if (!job_.call && wait_for_slot(ticket ? *ticket : ticket.emplace(slots), line, assignment)) {
      result = line.is_local ? run_when_there_is_room(assignment) : run_job(shared_, assignment);
    }
    if (turn && *turn && (*turn)->is_displaced() && result.conclusion == Conclusion::cancelled) {
      result.reason = "a later member of its concurrency group took its place";
    }
    // With the slot still held, so that no cell starts that this one's failure is to cancel.
    finish(assignment, std::move(result));
    return true;
  }

  void tell_wait(const Assignment& assignment, std::string_view what) {
    shared_.events.emit(
        store::Note{shared_.masker.mask(fmt::format("{} waits for {}", shown_name(assignment), what)), true,
                    assignment.number});
  }

  // One message is enough for a whole matrix.
  bool wait_for_slot(Slots::Ticket& ticket, const Line& line, const Assignment& assignment) {
    const auto wait = tell_if_slow([&] {
      if (told_of_slots_.exchange(true)) return;
      tell_wait(assignment, fmt::format("another cell to end, as {} allows {} at once",
                                        line.is_local ? "--parallel" : "its runner's max_jobs", line.width));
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
    const auto wait = tell_if_slow([&] { tell_wait(assignment, "its artifacts from the earlier run"); });
    const auto back =
        bring_back(cell, assignment.number, shared_.services.artifacts, shared_.services.scratch,
                   [&](const store::Event& event) { shared_.events.emit(event); });
    if (!back) return {Conclusion::failure, one_message(back.error())};
    return {.outputs = {cell.end.outputs.begin(), cell.end.outputs.end()},
            .seconds = cell.end.seconds,
            .is_new_work = false,
            .kept_from = cell.end.kept_from};
  }

  CellResult run_when_there_is_room(const Assignment& assignment) {
    const auto job =
        fmt::format("{} {} {}", shared_.options.job_spec.repository_name, invocation_.workflow.file, job_.id);
    const auto tell = [&](const std::string& reason) { tell_wait(assignment, reason); };
    const auto claim = shared_.room.enter(job, tell, assignment.cancel);
    if (!claim) return {Conclusion::cancelled};
    auto result = run_job(shared_, assignment);
    if (result.conclusion == Conclusion::success) shared_.room.learn(job, result.disk_bytes);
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
  std::atomic<bool> told_of_slots_ = false;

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
