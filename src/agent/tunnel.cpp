#include "agent/tunnel.hpp"

#include "base/codec.hpp"

namespace wheelmill::agent {

Tunnel::Tunnel(Client& job, Serve serve)
    : job_(job),
      serve_(std::move(serve)),
      number_(job.add_tunnel([this](Channel channel) { take(std::move(channel)); })),
      listener_(job.open(Listen{number_})) {}

Result<std::unique_ptr<Tunnel>> Tunnel::open(Client& job, Serve serve) {
  std::unique_ptr<Tunnel> tunnel(new Tunnel(job, std::move(serve)));
  const auto reply = tunnel->listener_.receive();
  if (!reply) TRY(tunnel->listener_.result());
  const auto port = codec::decode<uint16_t>(reply.value_or(""));
  if (!port) return fail("the job's agent sent a malformed reply");
  tunnel->port_ = *port;
  return tunnel;
}

Tunnel::~Tunnel() {
  job_.remove_tunnel(number_);
  for (auto& visit : visits_) visit.thread.request_stop();
}

void Tunnel::take(Channel channel) {
  visits_.remove_if([](const Visit& visit) { return visit.over.load(); });
  auto& visit = visits_.emplace_back();
  visit.thread =
      std::jthread([this, &visit, channel = std::move(channel)](const std::stop_token& stop) mutable {
        const std::stop_callback on_stop(stop, [&] { channel.close(""); });
        serve_(channel, stop);
        channel.close("");
        visit.over = true;
      });
}

}  // namespace wheelmill::agent
