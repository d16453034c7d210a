// One job's stay on a machine, from the start of its agent to the removal of its files.
#pragma once

#include <memory>
#include <string>

#include "agent/protocol/client.hpp"
#include "backend/transport.hpp"

namespace wheelmill::backend {

// `spec` with what the runner gives a job. A `container` that it already has stays.
agent::JobSpec spec_for(const Offer& offer, agent::JobSpec spec);

class Session {
 public:
  Session(const Offer& offer, const Booking& booking);
  ~Session() { close(); }

  // Returns when the job is ready, which may take a wait in a queue.
  Result<> open(const std::string& agent_program, agent::JobSpec spec, const Listener& listener,
                const std::stop_token& stop);

  // These two only after `open` has succeeded.
  agent::Client& client() { return *client_; }
  const agent::JobPlace& place() const { return place_; }
  // Empty before the job has been admitted.
  const std::string& machine() const { return departure_.machine; }

  // Returns when the job's processes and files are gone, with whatever the agent complained of.
  std::string close();
  // After `close`.
  std::optional<Loss> loss() const { return process_ == 0 ? std::nullopt : transport_->loss(departure_); }

 private:
  Result<agent::JobPlace> greet(Fd& input, const Fd& output, agent::JobSpec& spec, const Listener& listener,
                                const std::stop_token& stop);

  std::unique_ptr<Transport> transport_;
  int process_ = 0;
  Fd errors_;
  Departure departure_;
  std::unique_ptr<agent::Client> client_;
  agent::JobPlace place_;
  std::jthread heartbeat_;
};

}  // namespace wheelmill::backend
