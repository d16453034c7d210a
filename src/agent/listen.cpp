#include "agent/listen.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <memory>
#include <thread>

#include "base/codec.hpp"
#include "base/files.hpp"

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

// A name in the abstract namespace fits whatever the length of the job's paths, and no step can remove it.
Result<Fd> open_unix_socket(const std::string& name) {
  Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size =
      offsetof(sockaddr_un, sun_path) + 1 + name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (!listener || bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return fail_errno("listen on", "a Unix socket of the job");
  }
  return listener;
}

// Such a name has no permissions of its own.
bool is_own_user(const Fd& peer) {
  ucred who{};
  socklen_t size = sizeof who;
  return getsockopt(peer.get(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 &&
         (who.uid == geteuid() || who.uid == 0);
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
  const auto name = "wheelmill-" + random_name();
  const auto local = TRY(open_unix_socket(name));
  auto stopped = TRY(make_pipe());
  const std::stop_callback on_stop(channel.stop_token(), [&] { stopped.write.close(); });
  channel.send(codec::encode(Listening{port.number, "@" + name}));

  // Each relay holds a copy, so the count of its owners is one more than that of the relays.
  const auto relays = std::make_shared<char>();
  bool pause = false;
  while (!channel.stop_token().stop_requested()) {
    pause = pause || relays.use_count() > most_connections;
    std::array<pollfd, 3> watched{
        {{stopped.read.get(), POLLIN}, {port.socket.get(), POLLIN}, {local.get(), POLLIN}}};
    poll(watched.data(), pause ? 1 : watched.size(), pause ? retry_accept_ms : -1);
    pause = false;
    const Listen arrival{request.tunnel, watched[2].revents != 0};
    if (watched[1].revents == 0 && !arrival.by_socket) continue;
    Fd peer(accept4((arrival.by_socket ? local : port.socket).get(), nullptr, nullptr, SOCK_CLOEXEC));
    pause = !peer;  // Descriptors may have run out.
    if (!peer || (arrival.by_socket && !is_own_user(peer))) continue;
    std::thread([relays, peer = std::move(peer), relayed = engine.open(codec::encode(arrival))]() mutable {
      relay(peer, std::move(relayed));
    }).detach();
  }
  return {};
}

}  // namespace wheelmill::agent
