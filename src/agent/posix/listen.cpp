#include "agent/inner/listen.hpp"

#include <fcntl.h>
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

#include "agent/inner/relay.hpp"
#include "agent/posix/socket_file.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

struct Port {
  Fd socket;
  uint16_t number = 0;
};

// The socket is non-blocking, because a connection may be gone between poll and accept.
Fd listen_at(int family, const void* address, socklen_t size) {
  Fd listener = os::open_socket(family);
  const bool works = listener && fcntl(listener.get(), F_SETFL, O_NONBLOCK) == 0 &&
                     bind(listener.get(), static_cast<const sockaddr*>(address), size) == 0 &&
                     listen(listener.get(), SOMAXCONN) == 0;
  return works ? std::move(listener) : Fd();
}

Result<Port> open_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  Fd listener = listen_at(AF_INET, &address, size);
  if (!listener || getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    return fail_errno("listen on", "the job's 127.0.0.1");
  return Port{std::move(listener), ntohs(address.sin_port)};
}

Result<Fd> open_unix_socket(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size =
      offsetof(sockaddr_un, sun_path) + name.copy(&address.sun_path[0], sizeof address.sun_path - 1);
  if (name.starts_with('@')) address.sun_path[0] = '\0';
  Fd listener = listen_at(AF_UNIX, &address, size);
  if (!listener) return fail_errno("listen on", "a Unix socket of the job");
  return listener;
}

struct Peer {
  Fd socket;

  size_t read(std::span<char> buffer) const { return read_some(socket.get(), buffer).value_or(0); }
  bool write(std::string_view bytes) const { return write_all(socket.get(), bytes).has_value(); }
  void shut() const { shutdown(socket.get(), SHUT_RDWR); }
};

}  // namespace

Result<> listen_for_engine(const Listen& request, Channel& channel, const Connection& engine) {
  const auto port = TRY(open_port());
  const bool has_path = !request.socket_path.empty();
  const auto name = has_path ? request.socket_path : os::socket_address("wheelmill-" + random_name());
  const auto local = TRY(has_path ? listen_at_path(name) : open_unix_socket(name));
  if (has_path) fcntl(local.get(), F_SETFL, O_NONBLOCK);
  auto stopped = TRY(make_pipe());
  const std::stop_callback on_stop(channel.stop_token(), [&] { stopped.write.close(); });
  channel.send(codec::encode(Listening{port.number, name}));

  // Each relay thread holds a copy of this pointer, so `use_count` is the number of relays plus one.
  const auto relays = std::make_shared<char>();
  bool pause = false;
  while (!channel.stop_token().stop_requested()) {
    pause = pause || relays.use_count() > request.max_connections;
    std::array<pollfd, 3> watched{
        {{stopped.read.get(), POLLIN}, {port.socket.get(), POLLIN}, {local.get(), POLLIN}}};
    poll(watched.data(), pause ? 1 : watched.size(), pause ? retry_accept_ms : -1);
    pause = false;
    const Listen arrival{request.tunnel, watched[2].revents != 0};
    if (watched[1].revents == 0 && !arrival.by_socket) continue;
    Fd peer = os::accept_connection(arrival.by_socket ? local : port.socket);
    pause = !peer;  // Back off: the process may be out of file descriptors.
    // An abstract socket has no file permissions, so check the peer's user id.
    if (!peer || (arrival.by_socket && !os::is_own_user(peer))) continue;
    if (peer.get() > many_open_files) raise_open_file_limit();
    const int on = 1;
    setsockopt(peer.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    std::thread([relays, peer = std::move(peer), relayed = engine.open(codec::encode(arrival))]() mutable {
      relay(Peer{std::move(peer)}, std::move(relayed));
    }).detach();
  }
  return {};
}

}  // namespace wheelmill::agent
