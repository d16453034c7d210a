#include "compile/remote/helper_socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>

#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::compile {
namespace {

// The helper limits its own requests to the store, so this matters only if the helper hangs.
constexpr timeval helper_timeout{.tv_sec = 300};

// `attach` is bind or connect.
Result<Fd> open_helper_socket(const std::string& address, int (*attach)(int, const sockaddr*, socklen_t)) {
  const bool is_abstract = address.starts_with('@');
  // A socket's path is limited to 107 bytes, so it is reached through a descriptor of its directory.
  const Fd directory = is_abstract ? Fd() : TRY(open_file(parent_path(address), O_PATH | O_DIRECTORY));
  const auto name = is_abstract ? '\0' + address.substr(1)
                                : os::short_path(directory, parent_path(address), file_name(address));
  sockaddr_un place{.sun_family = AF_UNIX};
  const size_t size =
      offsetof(sockaddr_un, sun_path) + name.copy(&place.sun_path[0], sizeof place.sun_path - 1);
  Fd socket = os::open_socket(AF_UNIX);
  if (!socket || attach(socket.get(), reinterpret_cast<sockaddr*>(&place), size) != 0)
    return fail_errno("open the socket", address);
  return socket;
}

}  // namespace

void limit_waits_on(const Fd& socket) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &helper_timeout, sizeof helper_timeout);
}

bool send_without_signal(const Fd& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

Result<Fd> connect_to_helper(const std::string& address) { return open_helper_socket(address, connect); }

Result<Fd> listen_for_launchers(const std::string& address) {
  Fd socket = TRY(open_helper_socket(address, bind));
  if (listen(socket.get(), SOMAXCONN) != 0) return fail_errno("listen on", address);
  return socket;
}

MessageStream stream_over_socket(const Fd& socket) {
  // The buffer grows only for a large message, because thousands of streams may be waiting for a small one.
  const auto read = [&socket, size = size_t{1024}]() mutable -> std::optional<std::string> {
    std::string bytes(size, '\0');
    bytes.resize(read_some(socket.get(), bytes).value_or(0));
    size = bytes.size() == size ? size_t{256} << 10 : 1024;
    return bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
  };
  return {read, [&socket](std::string_view bytes) { return send_without_signal(socket, bytes); }};
}

}  // namespace wheelmill::compile
