// One job's stay on a machine, from the start of its agent to the removal of its files.
#pragma once

#include <memory>
#include <string>

#include "agent/client.hpp"
#include "backend/slurm.hpp"

namespace wheelmill::backend {

// `spec` with what the runner gives a job. A `container` that it already has stays.
agent::JobSpec spec_for(const Offer& offer, agent::JobSpec spec);

class Session {
 public:
  using Listener = std::function<void(const agent::Progress&)>;

  Session() = default;
  ~Session() { close(); }

  // Returns when the job is ready, which may take a wait in a queue.
  Result<> open(const Offer& offer, const std::string& agent_program, const agent::JobSpec& spec,
                const Booking& booking, const Listener& listener, const std::stop_token& stop);

  // These two only after `open` has succeeded.
  agent::Client& client() { return *client_; }
  const agent::JobPlace& place() const { return place_; }
  // Empty before the job has been admitted.
  const std::string& machine() const { return machine_; }

  // Returns when the job's processes and files are gone, with whatever the agent complained of.
  std::string close();
  // After `close`.
  std::optional<Loss> loss() const;

 private:
  std::optional<agent::JobPlace> await_place(const Fd& output, const Listener& listener);
  void watch_queue(const Fd& output, const Listener& listener) const;

  std::optional<SlurmJob> slurm_;
  int process_ = 0;
  Fd errors_;
  std::string complaint_;
  std::string machine_;
  std::unique_ptr<agent::Client> client_;
  agent::JobPlace place_;
};

}  // namespace wheelmill::backend
