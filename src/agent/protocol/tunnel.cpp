#include "agent/protocol/tunnel.hpp"

#include "base/codec.hpp"

namespace wheelmill::agent {

Tunnel::Tunnel(Client& job, Serve serve, Listen request)
    : job_(job),
      serve_(std::move(serve)),
      number_(job.add_tunnel(
          [this](Channel channel, const Listen& arrival) { take(std::move(channel), arrival); })),
      listener_(job.open(Listen{number_, false, std::move(request.socket_path), request.max_connections})) {}

Result<std::unique_ptr<Tunnel>> Tunnel::open(Client& job, Serve serve, Listen request) {
  std::unique_ptr<Tunnel> tunnel(new Tunnel(job, std::move(serve), std::move(request)));
  const auto reply = tunnel->listener_.receive();
  if (!reply) TRY(tunnel->listener_.result());
  const auto address = codec::decode<Listening>(reply.value_or(""));
  if (!address) return fail("the job's agent sent a malformed reply");
  tunnel->address_ = *address;
  return tunnel;
}

Tunnel::~Tunnel() {
  job_.remove_tunnel(number_);
  for (auto& worker : workers_) worker.thread.request_stop();
}

void Tunnel::take(Channel channel, const Listen& arrival) {
  if (workers_.size() >= next_cleanup_) {
    workers_.remove_if([](const Worker& worker) { return worker.over.load(); });
    next_cleanup_ = workers_.size() + workers_.size() / 8 + 1;
  }
  auto& worker = workers_.emplace_back();
  worker.thread = std::jthread(
      [this, &worker, arrival, channel = std::move(channel)](const std::stop_token& stop) mutable {
        const std::stop_callback on_stop(stop, [&] { channel.close(""); });
        serve_(channel, arrival, stop);
        channel.close("");
        worker.over = true;
      });
}

}  // namespace wheelmill::agent
