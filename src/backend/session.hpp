// One job's stay on a machine, from the start of its agent to the removal of its files.
#pragma once

#include <memory>
#include <string>

#include "agent/client.hpp"
#include "backend/runners.hpp"

namespace wheelmill::backend {

class Session {
 public:
  // Starts `agent_program` on this machine. `spec` says all but the isolation, which the back end decides.
  static Result<std::unique_ptr<Session>> open(Backend backend, const std::string& agent_program,
                                               agent::JobSpec spec);
  Session(Backend backend, int process, Fd errors)
      : backend_(backend), process_(process), errors_(std::move(errors)) {}
  ~Session() { close(); }

  Backend backend() const { return backend_; }
  agent::Client& client() { return *client_; }
  const agent::JobPlace& place() const { return place_; }

  // Returns when the job's processes and files are gone, with whatever the agent complained of.
  std::string close();

 private:
  Backend backend_;
  int process_;
  Fd errors_;
  std::unique_ptr<agent::Client> client_;
  agent::JobPlace place_;
};

}  // namespace wheelmill::backend
