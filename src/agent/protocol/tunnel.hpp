// The engine's end of a tunnel. A tunnel is a port on the job's loopback whose connections reach the engine
// as channels. This lets an offline or remote job use the engine's services.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <stop_token>
#include <thread>

#include "agent/protocol/client.hpp"

namespace wheelmill::agent {

class Tunnel {
 public:
  // Called on a new thread for each connection. The connection is closed when the function returns.
  using Serve = std::function<void(Channel&, const Listen& arrival, const std::stop_token&)>;

  // `job` must outlive the tunnel. `request` needs no tunnel number.
  static Result<std::unique_ptr<Tunnel>> open(Client& job, Serve serve, Listen request = {});
  // Closes the port and the connections, and waits for their threads.
  ~Tunnel();

  const Listening& address() const { return address_; }

 private:
  struct Worker {
    std::atomic<bool> over = false;
    std::jthread thread;
  };

  Tunnel(Client& job, Serve serve, Listen request);
  void take(Channel channel, const Listen& arrival);

  Client& job_;
  Serve serve_;
  std::list<Worker> workers_;  // Only the client's reader thread uses this list, until the destructor runs.
  size_t next_cleanup_ = 0;
  uint32_t number_;
  Channel listener_;
  Listening address_;
};

}  // namespace wheelmill::agent
