#include "pool/state.hpp"

namespace wheelmill::pool {

void PoolState::dispatch() {
  for (const auto& assignment : queue.assign()) {
    auto& task = *waiting.at(assignment.task);
    task.worker = workers.at(assignment.worker);
    task.memory_bytes = assignment.memory_bytes;
    ++task.worker->tasks;
    task.changed.notify_one();
  }
  for (const auto id : queue.first_of_each_build()) waiting.at(id)->changed.notify_one();
}

void PoolState::retire(WorkerState& worker) {
  queue.remove_worker(worker.id);
  using enum WorkerState::Phase;
  if (worker.phase == starting || worker.phase == ready) worker.phase = leaving;
}

void PoolState::leave_out(WorkerState& worker, const std::string& reason) {
  if (!worker.why_unfit.empty()) return;
  worker.why_unfit = reason;
  worker.supply->note_unfit(worker.lane.used.name, now());
  retire(worker);
}

}  // namespace wheelmill::pool
