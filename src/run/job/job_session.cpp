#include "run/job/job_session.hpp"

#include "backend/session.hpp"

namespace wheelmill::run {
namespace {

class AgentSession final : public JobSession {
 public:
  AgentSession(const backend::Offer& offer, const backend::Booking& booking) : session_(offer, booking) {}

  Result<> open(const std::string& agent_program, const agent::JobSpec& spec,
                const backend::Listener& listener, const std::stop_token& stop) override {
    return session_.open(agent_program, spec, listener, stop);
  }
  agent::Client& client() override { return session_.client(); }
  const agent::JobPlace& place() const override { return session_.place(); }
  std::string machine() const override { return session_.machine(); }
  bool is_root() const override { return session_.is_root(); }
  std::string close() override { return session_.close(); }
  std::optional<backend::Loss> loss() const override { return session_.loss(); }

 private:
  backend::Session session_;
};

}  // namespace

std::unique_ptr<JobSession> make_agent_session(const backend::Offer& offer, const backend::Booking& booking) {
  return std::make_unique<AgentSession>(offer, booking);
}

}  // namespace wheelmill::run
