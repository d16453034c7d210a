// The interface of a back end. A transport provides a command whose standard streams connect to the outer
// agent on the job's machine. The protocol on those streams is the same for every back end.
#pragma once

#include <functional>
#include <memory>

#include "agent/protocol/protocol.hpp"
#include "backend/runners.hpp"
#include "base/fd.hpp"
#include "base/process.hpp"

namespace wheelmill::backend {

// What a cluster scheduler is told about a job.
struct Booking {
  double minutes = 0;  // The job's time limit, or 0 for no limit.
  std::string node;    // The node to run on. Empty for any node.
  Strings excluded_nodes;
  bool brings_agent = false;  // The node need not share a file system, because the agent is copied there.
};

// Describes a job that ended because of its machine or its connection, and not because of its steps.
struct Loss {
  std::string reason;
  bool is_worth_retrying = false;
};

// How the transport's command exited.
struct CommandExit {
  std::string machine;   // Empty if the job never left its queue.
  bool is_root = false;  // Whether the agent ran as root.
  int status = 0;
  std::string error_output;
};

using Listener = std::function<void(const agent::Progress&)>;

// The base class runs the agent locally.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual Result<Command> command(const std::string& agent_program) {
    return Command{{agent_program, "outer"}};
  }
  // Describes what the job is waiting for until the agent's first message.
  virtual std::string first_wait() const { return "its agent to examine this machine"; }
  // Called before the agent's handshake. It may adapt `spec` to the machine.
  virtual Result<> prepare(int /*input*/, int /*output*/, agent::JobSpec& /*spec*/) { return {}; }
  // Whether `prepare` talks to the machine, so that the wait in the queue comes before it.
  virtual bool prepares_on_machine() const { return false; }
  // Reports the job's state in the queue, and returns when the agent has output to read.
  virtual void watch_queue(int /*output*/, const Listener& /*listener*/) const {}
  // Returns the part of the command's error output that the user should see.
  virtual std::string error_output(const CommandExit& command_exit) const {
    return command_exit.error_output;
  }
  virtual std::optional<Loss> loss(const CommandExit& /*departure*/) const { return std::nullopt; }
};

}  // namespace wheelmill::backend
