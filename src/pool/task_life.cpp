#include "pool/task_life.hpp"

#include "base/sleep.hpp"

namespace wheelmill::pool {
namespace {

using compile::PoolMessage;

// After this many lost workers, the task itself may be the cause. It then runs on the job's machine.
constexpr int most_losses = 4;

class TaskLife {
 public:
  TaskLife(PoolState& pool, compile::MessageStream& launcher, compile::RemoteTask task,
           const std::stop_token& stop)
      : pool_(pool), launcher_(launcher), task_(std::move(task)), on_stop_(stop, Cancel{cancel_}) {}

  void run() {
    if (!task_.refusal.empty() || task_.tool.empty()) {
      {
        const std::lock_guard lock(pool_.mutex);
        ++pool_.usage.kept_local[task_.refusal];
      }
      tell(PoolMessage::Kind::run_here);
      return follow_local_run();
    }
    auto next = Next::queue;
    for (int losses = 0; next == Next::queue && losses < most_losses; ++losses) next = take_one_turn();
    if (next == Next::queue) tell(PoolMessage::Kind::run_here);
    if (next != Next::nothing) follow_local_run();
  }

 private:
  enum class Next { nothing, queue, local_run };
  struct Cancel {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  bool tell(PoolMessage::Kind kind) {
    if (!launcher_.send_value(PoolMessage{kind})) cancel_.request_stop();
    return !cancel_.stop_requested();
  }

  // Returns an empty string if the launcher keeps the task, or is gone.
  std::string ask_for(PoolMessage::Kind kind) {
    auto packed = tell(kind) ? launcher_.receive().value_or("") : "";
    stays_local_ = packed.empty();
    return packed;
  }

  Next take_one_turn() {
    WaitingTask waiting;
    std::unique_lock lock(pool_.mutex);
    const TaskId id = ++pool_.last_task;
    pool_.waiting[id] = &waiting;
    pool_.usage.has_queued = true;
    pool_.queue.add_task(id, task_.needs);
    pool_.dispatch();

    const auto is_due = [&] { return waiting.worker || pool_.queue.first_of(task_.needs.build) == id; };
    while (!stays_local_ && !cancel_.stop_requested() &&
           waiting.changed.wait(lock, cancel_.get_token(), is_due) && !waiting.worker) {
      lock.unlock();
      stays_local_ = !tell(PoolMessage::Kind::try_here) || launcher_.receive_value<bool>().value_or(true);
      lock.lock();
    }
    auto next = Next::local_run;
    if (waiting.worker && !stays_local_) {
      task_.needs.memory_bytes = waiting.memory_bytes;
      lock.unlock();
      next = run_on(waiting.worker);
      lock.lock();
    }

    pool_.queue.remove_task(id);
    pool_.waiting.erase(id);
    if (waiting.worker) {
      --waiting.worker->tasks;
      waiting.worker->idle_since = pool_.now();
      pool_.task_ended.notify_all();
    }
    pool_.dispatch();
    return cancel_.stop_requested() ? Next::nothing : stays_local_ ? Next::local_run : next;
  }

  std::shared_ptr<const std::string> packed_tool() {
    std::unique_lock tools_lock(pool_.tools_mutex);
    auto& known = pool_.packed_tools[task_.tool];
    if (!known) {
      auto packed = ask_for(PoolMessage::Kind::send_tool);
      if (packed.empty()) return nullptr;
      known = std::make_shared<const std::string>(std::move(packed));
    }
    auto tool = known;
    tools_lock.unlock();
    const std::lock_guard lock(pool_.mutex);
    pool_.usage.tool_bytes += tool->size();
    return tool;
  }

  Next run_on(const std::shared_ptr<WorkerState>& worker) {
    std::stop_source stop;
    const std::stop_callback on_cancel(cancel_.get_token(), Cancel{stop});
    const std::stop_callback on_loss(worker->lost.get_token(), Cancel{stop});
    const auto installed = worker->link->install(task_.tool, [&] { return packed_tool(); }, stop.get_token());
    if (!installed) {
      if (installed.error().kind == Error::Kind::interrupted) return after_interruption(*worker);
      const std::lock_guard lock(pool_.mutex);
      pool_.leave_out(*worker, installed.error().message);
      return Next::queue;
    }
    auto inputs = ask_for(PoolMessage::Kind::send_inputs);
    if (inputs.empty()) return Next::local_run;
    std::unique_lock lock(pool_.mutex);
    worker->supply->note_usable();
    pool_.usage.input_bytes += inputs.size();
    const double start = pool_.now();
    lock.unlock();

    const auto outcome = worker->link->run(
        task_, std::move(inputs), [&] { return tell(PoolMessage::Kind::still_running); }, stop.get_token());
    const bool succeeded = outcome && outcome->kind == PoolMessage::Kind::succeeded;
    lock.lock();
    worker->lane.add_task(task_.title, start, pool_.now(), succeeded);
    if (!outcome && !cancel_.stop_requested()) ++pool_.usage.repeated_phases;
    if (succeeded) {
      ++pool_.usage.worker_phases;
      pool_.usage.worker_milliseconds += outcome->cpu_milliseconds;
      pool_.usage.output_bytes += outcome->outputs.size();
      pool_.queue.note_peak(task_.needs.kind, outcome->peak_bytes);
      worker->supply->note_finished_task();
    }
    lock.unlock();
    if (!outcome) return after_interruption(*worker);
    launcher_.send_value(*outcome);
    if (succeeded) return Next::nothing;
    failed_on_ = worker;
    failure_ = outcome->standard_error.substr(0, outcome->standard_error.find('\n'));
    return Next::local_run;
  }

  // A task may hear of a loss before the worker's own thread does. The task would then go to the same worker
  // again, so it gives that thread a moment.
  Next after_interruption(const WorkerState& worker) {
    if (!stays_local_ && !cancel_.stop_requested()) sleep_unless_stopped(1, worker.lost.get_token());
    return Next::queue;
  }

  void follow_local_run() {
    std::unique_lock lock(pool_.mutex);
    const double start = pool_.now();
    ++pool_.running_locally;
    lock.unlock();
    const auto outcome = launcher_.receive_value<compile::LocalOutcome>();
    lock.lock();
    --pool_.running_locally;
    if (!outcome) return;
    ++pool_.usage.local_phases;
    pool_.local_lane.add_task(task_.title, start, pool_.now(), outcome->succeeded);
    pool_.queue.note_peak(task_.needs.kind, outcome->peak_bytes);
    if (failed_on_ && outcome->succeeded) {
      ++pool_.usage.kept_local[fmt::format("on {}, {}", failed_on_->lane.used.name, failure_)];
      if (++failed_on_->unexplained_failures == 2)
        pool_.leave_out(*failed_on_, "phases fail there that succeed on the job's machine");
    }
    pool_.dispatch();
  }

  PoolState& pool_;
  compile::MessageStream& launcher_;
  compile::RemoteTask task_;
  std::stop_source cancel_;  // Fires when the result is no longer wanted.
  std::stop_callback<Cancel> on_stop_;
  bool stays_local_ = false;
  std::shared_ptr<WorkerState> failed_on_;
  std::string failure_;
};

}  // namespace

void serve_task(PoolState& pool, compile::MessageStream& launcher, const std::stop_token& stop) {
  if (launcher.receive() != compile::pool_protocol) return;
  if (auto task = launcher.receive_value<compile::RemoteTask>())
    TaskLife(pool, launcher, *std::move(task), stop).run();
}

}  // namespace wheelmill::pool
