#include "agent/inner/listen.hpp"

#include "agent/inner/relay.hpp"
#include "base/codec.hpp"
#include "base/windows/win32.hpp"
#include "compile/windows/pipe_server.hpp"

namespace wheelmill::agent {
namespace {

// gh is pointed at this Unix socket, which the Windows agent never opens. So gh fails instead of reaching the
// real GitHub.
constexpr std::string_view no_socket = "wheelmill-does-not-serve-gh-on-Windows";

class Socket {
 public:
  explicit Socket(SOCKET socket) : socket_(socket) {}
  Socket(Socket&& other) noexcept : socket_(std::exchange(other.socket_, INVALID_SOCKET)) {}
  ~Socket() { closesocket(socket_); }

  SOCKET get() const { return socket_; }
  size_t read(std::span<char> buffer) const {
    return std::max(recv(socket_, buffer.data(), static_cast<int>(buffer.size()), 0), 0);
  }
  bool write(std::string_view bytes) const {
    return std::cmp_equal(send(socket_, bytes.data(), static_cast<int>(bytes.size()), 0), bytes.size());
  }
  void shut() const {
    shutdown(socket_, SD_BOTH);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a socket is a handle. Shutting it leaves a read waiting.
    CancelIoEx(reinterpret_cast<HANDLE>(socket_), nullptr);
  }

 private:
  SOCKET socket_;
};

// A named pipe takes the place of the Unix socket. It carries one request and one reply.
Result<> listen_on_pipe(const Listen& request, Channel& channel, const Connection& engine) {
  const auto server = TRY(compile::PipeServer::start([&](std::string_view bytes) {
    auto relayed = engine.open(codec::encode(Listen{request.tunnel, true}));
    relayed.send(bytes);
    relayed.end();
    std::string reply;
    while (const auto piece = relayed.receive()) reply += *piece;
    return reply;
  }));
  channel.send(codec::encode(Listening{0, server->address()}));
  channel.receive();
  return {};
}

}  // namespace

Result<> listen_for_engine(const Listen& request, Channel& channel, const Connection& engine) {
  if (!request.socket_path.empty()) return listen_on_pipe(request, channel, engine);
  WSADATA library{};
  WSAStartup(MAKEWORD(2, 2), &library);
  const Socket listener(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  int size = sizeof address;
  if (bind(listener.get(), generic, size) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    return win32::fail_last("listen on", "the job's 127.0.0.1");
  }
  channel.send(codec::encode(Listening{ntohs(address.sin_port), std::string(no_socket)}));

  // Each relay thread holds a copy of this pointer, so `use_count` is the number of relays plus one.
  const auto relays = std::make_shared<char>();
  while (!channel.stop_token().stop_requested()) {
    constexpr int look_for_stop_ms = 200;
    WSAPOLLFD watched{listener.get(), POLLRDNORM};
    if (WSAPoll(&watched, 1, look_for_stop_ms) == 0) continue;
    Socket peer(relays.use_count() > request.max_connections ? INVALID_SOCKET
                                                             : accept(listener.get(), nullptr, nullptr));
    if (peer.get() == INVALID_SOCKET) {
      Sleep(retry_accept_ms);
      continue;
    }
    const char on = 1;
    setsockopt(peer.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    std::thread([relays, peer = std::move(peer), relayed = engine.open(codec::encode(request))]() mutable {
      relay(peer, std::move(relayed));
    }).detach();
  }
  return {};
}

}  // namespace wheelmill::agent
