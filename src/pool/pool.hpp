// The pool of workers for --compile-on. A worker is a Slurm job or an SSH host that runs cicc and ptxas.
//
// The pool lives in `exec` or in the engine, and all jobs of a run share it. It asks for workers while tasks
// are queued, and gives them back when they are idle. Each worker hangs on a pipe from this process, so
// however this process ends, no allocation stays behind. docs/internals/workers.md describes the design.
#pragma once

#include <list>
#include <thread>

#include "compile/workers/message_stream.hpp"
#include "pool/state.hpp"

namespace wheelmill::pool {

struct PoolSettings {
  std::vector<backend::Runner> runners;
  std::string agent_program;
  std::string cache_directory;  // On this machine.
  bool runs_sandboxed_jobs = false;
};

class Pool {
 public:
  // `sink` gets Note, WorkerLoad and WorkerUsed events, from any thread, but one at a time.
  Pool(PoolSettings settings, store::EventSink sink);
  ~Pool() { give_back_workers(); }

  // Serves one launcher's connection, which is one task. Call this on a thread for each connection.
  void serve(compile::MessageStream& launcher, const std::stop_token& stop);

  // Call this when no connection is left. It gives the workers back, and adds notes to the summary.
  void finish();

 private:
  void tick();
  void request_worker(Supply& supply);
  void run_worker(WorkerState& worker);
  void work_until_released(WorkerState& worker);
  void report_ending(WorkerState& worker, const Result<>& opened, bool was_lost);
  store::WorkerLoad load() const;
  void give_back_workers();
  void emit(const store::Event& event);
  // Shows the text at once, and again in the summary. A repeated text is dropped.
  void note(const std::string& text);

  PoolSettings settings_;
  store::EventSink sink_;
  std::mutex sink_mutex_;
  std::set<std::string> noted_;

  PoolState state_;
  std::list<Supply> supplies_;
  // Only the ticking thread uses the rest.
  std::map<WorkerId, std::jthread> worker_threads_;
  WorkerId last_worker_ = 0;
  size_t last_queued_ = 0;
  store::WorkerLoad last_load_;
  std::jthread ticker_;
};

}  // namespace wheelmill::pool
