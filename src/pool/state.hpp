// What the pool's threads share. There is one thread for each task, one for each worker, and one that asks
// for workers and gives them back.
//
// `mutex` guards everything except the links and the tools. No thread does I/O while it holds that mutex.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "pool/queue.hpp"
#include "pool/supply.hpp"
#include "pool/usage.hpp"
#include "pool/worker_link.hpp"

namespace wheelmill::pool {

struct WorkerState {
  enum class Phase { starting, ready, leaving, lost, gone };

  WorkerId id = 0;
  Supply* supply = nullptr;
  std::unique_ptr<WorkerLink> link;
  Phase phase = Phase::starting;
  std::string wait;              // What a starting worker is waiting for.
  std::string why_unfit;         // Set when the worker is left out.
  int tasks = 0;                 // The link stays open until this is 0.
  int unexplained_failures = 0;  // Tasks that failed on this worker, and then succeeded on the job's machine.
  double idle_since = 0;
  std::stop_source release;  // Gives the worker back.
  std::stop_source lost;     // Ends the requests of its tasks.
  Lane lane;
};

struct WaitingTask {
  std::condition_variable_any changed;
  std::shared_ptr<WorkerState> worker;  // Set when the task is assigned.
  uint64_t memory_bytes = 0;
};

struct PoolState {
  std::mutex mutex;
  std::condition_variable_any task_ended;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  TaskQueue queue;
  TaskId last_task = 0;
  std::map<TaskId, WaitingTask*> waiting;
  std::map<WorkerId, std::shared_ptr<WorkerState>> workers;
  uint64_t running_locally = 0;
  Usage usage;
  Lane local_lane{.used = {.name = "The job's own machine"}};

  // Each tool is fetched from a launcher once, however many workers need it.
  std::mutex tools_mutex;
  std::map<compile::ToolFiles, std::shared_ptr<const std::string>> packed_tools;

  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  }

  // Call these with the mutex held.

  // Assigns tasks, and wakes those that have something to do. Call it after each change of the queue.
  void dispatch();
  // The worker gets no more tasks, and is given back once it has none.
  void retire(WorkerState& worker);
  void leave_out(WorkerState& worker, const std::string& reason);
};

}  // namespace wheelmill::pool
