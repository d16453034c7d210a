#include "agent/listen.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <thread>

#include "base/codec.hpp"

namespace wheelmill::agent {
namespace {

// Each costs the engine a thread and a channel's window. Further ones wait in the kernel's queue.
constexpr long most_connections = 64;
constexpr int retry_accept_ms = 10;

struct Port {
  Fd socket;
  uint16_t number = 0;
};

Result<Port> open_port() {
  Fd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (!listener || bind(listener.get(), generic, size) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    return fail_errno("listen on", "the job's 127.0.0.1");
  }
  return Port{std::move(listener), ntohs(address.sin_port)};
}

void relay(const Fd& peer, Channel channel) {
  const int on = 1;
  setsockopt(peer.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const std::jthread to_engine([&] {
    std::array<char, 65536> buffer;
    while (const size_t count = read_some(peer.get(), buffer).value_or(0)) {
      if (!channel.send({buffer.data(), count})) return;
    }
    channel.end();
  });
  while (const auto piece = channel.receive()) {
    if (write_all(peer.get(), *piece)) continue;
    channel.stop();
    break;
  }
  best_effort(channel.result());
  shutdown(peer.get(), SHUT_RDWR);
}

}  // namespace

Result<> listen_for_engine(const Listen& request, Channel& channel, const Connection& engine) {
  const auto port = TRY(open_port());
  auto stopped = TRY(make_pipe());
  const std::stop_callback on_stop(channel.stop_token(), [&] { stopped.write.close(); });
  channel.send(codec::encode(port.number));

  // Each relay holds a copy, so the count of its owners is one more than that of the relays.
  const auto relays = std::make_shared<char>();
  bool pause = false;
  while (!channel.stop_token().stop_requested()) {
    pause = pause || relays.use_count() > most_connections;
    std::array<pollfd, 2> watched{{{stopped.read.get(), POLLIN}, {port.socket.get(), POLLIN}}};
    poll(watched.data(), pause ? 1 : 2, pause ? retry_accept_ms : -1);
    pause = false;
    if (watched[1].revents == 0) continue;
    Fd peer(accept4(port.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    pause = !peer;  // Descriptors may have run out.
    if (!peer) continue;
    std::thread([relays, peer = std::move(peer), relayed = engine.open(codec::encode(request))]() mutable {
      relay(peer, std::move(relayed));
    }).detach();
  }
  return {};
}

}  // namespace wheelmill::agent
