// The way to a job's machine: a command whose streams lead to the outer agent there.
#pragma once

#include <functional>
#include <memory>

#include "agent/protocol/protocol.hpp"
#include "backend/runners.hpp"
#include "base/fd.hpp"
#include "base/process.hpp"

namespace wheelmill::backend {

// What a scheduler is told of a job.
struct Booking {
  double minutes = 0;  // Its own time limit; 0 for none.
  std::string node;    // Empty for any.
};

// A job that its machine or the way to it, and not its steps, brought to an end.
struct Loss {
  std::string reason;
  bool is_worth_retrying = false;
};

// How the command ended.
struct Departure {
  std::string machine;  // Empty when the job was never admitted.
  int status = 0;
  std::string complaint;
};

using Listener = std::function<void(const agent::Progress&)>;

// As it stands, it leads to this machine.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual Result<Command> command(const std::string& agent_program) {
    return Command{{agent_program, "outer"}};
  }
  // What a job waits for until the agent first speaks.
  virtual std::string first_wait() const { return "its agent to examine this machine"; }
  // Before the agent's protocol begins. It may adapt `spec` to the machine.
  virtual Result<> prepare(int /*input*/, int /*output*/, agent::JobSpec& /*spec*/) { return {}; }
  // Returns when the agent has something to say.
  virtual void watch_queue(int /*output*/, const Listener& /*listener*/) const {}
  // What is worth the user's reading.
  virtual std::string complaint(const Departure& departure) const { return departure.complaint; }
  virtual std::optional<Loss> loss(const Departure& /*departure*/) const { return std::nullopt; }
};

}  // namespace wheelmill::backend
