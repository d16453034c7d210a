// The pool's connection to one worker: its Slurm job or SSH connection, and the requests to its agent.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "backend/session.hpp"
#include "compile/workers/messages.hpp"

namespace wheelmill::pool {

// The methods between `open` and `close` are thread-safe. An error of the kind `interrupted` means that the
// worker was lost, or that `stop` fired.
class WorkerLink {
 public:
  WorkerLink(const backend::Offer& offer, const Strings& excluded_machines);

  // Blocks until the worker is ready, including any time in Slurm's queue.
  Result<> open(const std::string& agent_program, const std::string& cache_directory,
                const backend::Listener& listener, const std::stop_token& stop);
  const std::string& machine() const { return session_.machine(); }
  const agent::JobPlace& place() const { return session_.place(); }

  // Blocks until the connection is lost, the worker has been silent for too long, or `stop` fires.
  void watch(const std::stop_token& stop);

  // Makes sure that the worker has the tool and can run it. Calls `get_packed` if the worker lacks it.
  using GetPacked = std::function<std::shared_ptr<const std::string>()>;
  Result<> install(const compile::ToolFiles& tool, const GetPacked& get_packed, const std::stop_token& stop);
  // Calls `is_wanted` about once a second, and cancels the task if that returns false.
  Result<compile::PoolMessage> run(const compile::RemoteTask& task, std::string inputs,
                                   const std::function<bool()>& is_wanted, const std::stop_token& stop);

  // Ends the worker, and returns when its allocation is gone.
  void close();
  // After `close`: why the worker ended by itself.
  std::string why_lost() const;

 private:
  agent::Channel request(const compile::WorkerRequest& request);

  backend::Offer offer_;
  backend::Session session_;
  std::string error_output_;
  std::atomic<bool> was_silent_ = false;
  std::mutex tools_mutex_;
  std::set<compile::ToolFiles> tools_;
};

}  // namespace wheelmill::pool
