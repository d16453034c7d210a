// Manages one job on its machine, from starting the agent to removing the job's files. Back ends differ only
// in their Transport, so the rest of the engine treats all jobs alike.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "agent/protocol/client.hpp"
#include "backend/transport.hpp"

namespace wheelmill::backend {

// Returns `spec` with the runner's settings applied. A job's own `container` overrides the runner's image.
agent::JobSpec spec_for(const Offer& offer, agent::JobSpec spec);

class Session {
 public:
  Session(const Offer& offer, const Booking& booking);
  ~Session() { close(); }

  // Blocks until the job is ready, including any time in a queue.
  Result<> open(const std::string& agent_program, agent::JobSpec spec, const Listener& listener,
                const std::stop_token& stop);

  // Call these two methods only after `open` has succeeded.
  agent::Client& client() { return *client_; }
  const agent::JobPlace& place() const { return place_; }
  // The name of the job's machine. Empty until the job has left its queue.
  const std::string& machine() const { return command_exit_.machine; }

  // Whether the agent runs as root there.
  bool is_root() const { return command_exit_.is_root; }

  // Ends the command that carries the connection, for a machine that does not respond. Thread-safe.
  void abandon();
  // Blocks until the job's processes and files are removed. Returns any error output from the agent.
  std::string close();
  // Says whether the machine or the connection ended the job. Call this only after `close`.
  std::optional<Loss> loss() const { return process_ == 0 ? std::nullopt : transport_->loss(command_exit_); }

 private:
  Result<agent::JobPlace> greet(Fd& input, const Fd& output, agent::JobSpec& spec, const Listener& listener,
                                const std::stop_token& stop);

  Offer offer_;
  std::unique_ptr<Transport> transport_;
  std::mutex process_mutex_;
  bool has_process_ = false;  // Guarded by the mutex. It is false once the process's id may be reused.
  int process_ = 0;
  Fd errors_;
  CommandExit command_exit_;
  std::unique_ptr<agent::Client> client_;
  agent::JobPlace place_;
  std::jthread heartbeat_;
};

}  // namespace wheelmill::backend
