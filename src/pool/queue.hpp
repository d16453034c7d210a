// Decides which task goes to which worker. It does no I/O, and has no lock of its own.
//
// The longest task goes first, so that no long task is left to run alone at the end. A task goes to the
// oldest worker that has room for it, so that the newer workers become idle and can be given back.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compile/workers/messages.hpp"

namespace wheelmill::pool {

using TaskId = uint64_t;
using WorkerId = uint64_t;

struct Assignment {
  TaskId task = 0;
  WorkerId worker = 0;
  uint64_t memory_bytes = 0;  // What the task is expected to need.

  bool operator==(const Assignment&) const = default;
};

class TaskQueue {
 public:
  void add_task(TaskId id, const compile::TaskNeeds& needs);
  // Takes the task out of the queue, or frees its place on its worker.
  void remove_task(TaskId id);
  // Corrects the estimate of the queued tasks of this kind that have never been measured.
  void note_peak(const std::string& kind, uint64_t bytes);

  void add_worker(WorkerId id, int cpus, uint64_t memory_bytes);
  // The worker gets no more tasks. Those that it has stay assigned until they are removed.
  void remove_worker(WorkerId id);

  // Takes tasks from the front of the queue for as long as a worker has room for them.
  std::vector<Assignment> assign();

  size_t size() const { return order_.size(); }
  // Only a build's first task tries to run on the build's own machine.
  std::optional<TaskId> first_of(const std::string& build) const;
  std::vector<TaskId> first_of_each_build() const;

 private:
  struct Rank {
    uint64_t milliseconds = 0;
    uint64_t input_bytes = 0;
    TaskId task = 0;

    bool operator<(const Rank& other) const {
      return std::tie(other.milliseconds, other.input_bytes, task) <
             std::tie(milliseconds, input_bytes, other.task);
    }
  };
  struct Item {
    compile::TaskNeeds needs;
    std::optional<WorkerId> worker;
    uint64_t reserved_bytes = 0;
  };
  struct Capacity {
    int cpus = 0;
    uint64_t memory_bytes = 0;
    int tasks = 0;
    uint64_t reserved_bytes = 0;
  };

  uint64_t expected_bytes(const compile::TaskNeeds& needs) const;
  void leave_queue(TaskId id, const compile::TaskNeeds& needs);

  std::map<TaskId, Item> items_;
  std::set<Rank> order_;
  std::map<std::string, std::set<Rank>> order_by_build_;
  std::map<std::string, uint64_t> peaks_;  // By kind.
  std::map<WorkerId, Capacity> workers_;
};

}  // namespace wheelmill::pool
