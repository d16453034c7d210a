#include "pool/queue.hpp"

#include <algorithm>

namespace wheelmill::pool {

void TaskQueue::add_task(TaskId id, const compile::TaskNeeds& needs) {
  items_[id] = {needs};
  const Rank rank{needs.milliseconds, needs.input_bytes, id};
  order_.insert(rank);
  order_by_build_[needs.build].insert(rank);
}

void TaskQueue::remove_task(TaskId id) {
  const auto node = items_.extract(id);
  if (node.empty()) return;
  const auto& item = node.mapped();
  if (!item.worker) {
    leave_queue(id, item.needs);
  } else if (const auto worker = workers_.find(*item.worker); worker != workers_.end()) {
    --worker->second.tasks;
    worker->second.reserved_bytes -= item.reserved_bytes;
  }
}

void TaskQueue::leave_queue(TaskId id, const compile::TaskNeeds& needs) {
  const Rank rank{needs.milliseconds, needs.input_bytes, id};
  order_.erase(rank);
  auto& of_build = order_by_build_[needs.build];
  of_build.erase(rank);
  if (of_build.empty()) order_by_build_.erase(needs.build);
}

void TaskQueue::note_peak(const std::string& kind, uint64_t bytes) {
  if (bytes > 0) peaks_[kind] = std::max(peaks_[kind], bytes);
}

uint64_t TaskQueue::expected_bytes(const compile::TaskNeeds& needs) const {
  const auto peak = peaks_.find(needs.kind);
  return needs.is_memory_measured || peak == peaks_.end() ? needs.memory_bytes
                                                          : peak->second + peak->second / 4;
}

void TaskQueue::add_worker(WorkerId id, int cpus, uint64_t memory_bytes) {
  workers_[id] = {cpus, memory_bytes};
}

void TaskQueue::remove_worker(WorkerId id) { workers_.erase(id); }

std::vector<Assignment> TaskQueue::assign() {
  std::vector<Assignment> assigned;
  while (!order_.empty()) {
    const TaskId id = order_.begin()->task;
    auto& item = items_.at(id);
    const uint64_t bytes = expected_bytes(item.needs);
    // An estimate may be too high, so an idle worker takes any task.
    const auto worker = std::ranges::find_if(workers_, [&](const auto& candidate) {
      const auto& room = candidate.second;
      return room.tasks == 0 || (room.tasks < room.cpus && room.reserved_bytes + bytes <= room.memory_bytes);
    });
    if (worker == workers_.end()) break;
    ++worker->second.tasks;
    worker->second.reserved_bytes += bytes;
    item.worker = worker->first;
    item.reserved_bytes = bytes;
    leave_queue(id, item.needs);
    assigned.push_back({id, worker->first, bytes});
  }
  return assigned;
}

std::optional<TaskId> TaskQueue::first_of(const std::string& build) const {
  const auto found = order_by_build_.find(build);
  if (found == order_by_build_.end()) return std::nullopt;
  return found->second.begin()->task;
}

std::vector<TaskId> TaskQueue::first_of_each_build() const {
  std::vector<TaskId> first;
  first.reserve(order_by_build_.size());
  for (const auto& [build, order] : order_by_build_) first.push_back(order.begin()->task);
  return first;
}

}  // namespace wheelmill::pool
