#include "http/server.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <memory>
#include <thread>
#include <vector>

namespace wheelmill::http {
namespace {

// Further connections wait in the kernel's listen queue.
constexpr int max_connections = 64;
constexpr timeval idle_limit{.tv_sec = 30};

void serve_connection(const Fd& connection, const std::stop_token& stop, const ConnectionHandler& handler) {
  const int socket = connection.get();
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket, SOL_SOCKET, option, &idle_limit, sizeof idle_limit);
  const std::stop_callback hang_up(stop, [&] { shutdown(socket, SHUT_RDWR); });
  const auto receive = [&]() -> std::optional<std::string> {
    std::array<char, 16384> buffer;
    const size_t count = read_some(socket, buffer).value_or(0);
    return count == 0 ? std::nullopt : std::optional(std::string(buffer.data(), count));
  };
  const auto send = [&](std::string_view bytes) { return write_all(socket, bytes).has_value(); };
  serve_http({receive, send}, stop, [&](const Request& request) { return handler(request, connection); });
}

}  // namespace

Result<Listener> listen_on(const std::string& host, const std::string& port) {
  if (const auto number = parse_integer(port); !number || *number < 0 || *number > 65535) {
    return fail("\"{}\" is not a port", port).help("give a number up to 65535, or 0 for any free port");
  }
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); code != 0) {
    return fail("cannot listen on \"{}\": {}", host, gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);
  const auto shown = host.contains(':') ? "[" + host + "]" : host;

  Fd socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  sockaddr_in6 bound{};  // The port is at the same offset in an IPv4 address.
  socklen_t size = sizeof bound;
  if (!socket || setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(socket.get(), address->ai_addr, address->ai_addrlen) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    return fail_errno("listen on", shown + ":" + port).help("--port 0 takes any free port");
  }
  return Listener{std::move(socket), fmt::format("http://{}:{}/", shown, ntohs(bound.sin6_port))};
}

void serve(const Listener& listener, const std::stop_token& stop, const ConnectionHandler& handler) {
  // This wakes every thread that waits in accept.
  const std::stop_callback wake(stop, [&] { shutdown(listener.socket.get(), SHUT_RDWR); });
  const auto work = [&] {
    while (!stop.stop_requested()) {
      if (const Fd connection(accept4(listener.socket.get(), nullptr, nullptr, SOCK_CLOEXEC)); connection) {
        serve_connection(connection, stop, handler);
      } else if (errno != EINVAL) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    }
  };
  std::vector<std::jthread> workers;
  workers.reserve(max_connections);
  for (int i = 0; i < max_connections; ++i) workers.emplace_back(work);
}

}  // namespace wheelmill::http
