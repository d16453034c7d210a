// The only way in which the scheduler reaches a job's machine.
//
// A real session starts an agent process: locally, through Slurm or through SSH. The unit tests use a session
// that answers the agent's protocol from memory (tests/run/memory_session.hpp). They can therefore run the
// real scheduler, job and step code without a process, a sandbox or a shell.
#pragma once

#include <functional>
#include <memory>

#include "agent/protocol/client.hpp"
#include "backend/transport.hpp"

namespace wheelmill::run {

// One attempt at one job. Destroying the session closes it.
class JobSession {
 public:
  virtual ~JobSession() = default;

  // Returns when the job is ready for its first step. That may include a wait in a queue.
  virtual Result<> open(const std::string& agent_program, const agent::JobSpec& spec,
                        const backend::Listener& listener, const std::stop_token& stop) = 0;

  // Call `client` and `place` only after `open` has succeeded.
  virtual agent::Client& client() = 0;
  virtual const agent::JobPlace& place() const = 0;
  // The name of the machine. It is empty until the job has left the queue.
  virtual std::string machine() const = 0;

  virtual bool is_root() const { return false; }

  // Returns when the job's processes and files are gone. The result is the agent's error output, if any.
  virtual std::string close() = 0;
  // After `close`: says whether the job ended because its machine or the connection was lost.
  virtual std::optional<backend::Loss> loss() const = 0;
};

// The scheduler calls the factory from several threads.
using SessionFactory =
    std::function<std::unique_ptr<JobSession>(const backend::Offer&, const backend::Booking&)>;

// Makes a real session, on the back end that `offer` names.
std::unique_ptr<JobSession> make_agent_session(const backend::Offer& offer, const backend::Booking& booking);

}  // namespace wheelmill::run
