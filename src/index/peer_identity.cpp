#include "index/peer_identity.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/files.hpp"

namespace wheelmill::index {
namespace {

struct Endpoint {
  std::vector<uint32_t> words;  // One word for IPv4, including IPv4-mapped addresses. Four words for IPv6.
  uint16_t port = 0;
};

Endpoint endpoint_of(const Fd& connection, decltype(getpeername)* ask) {
  sockaddr_in6 six{};
  socklen_t size = sizeof six;
  if (ask(connection.get(), reinterpret_cast<sockaddr*>(&six), &size) != 0) return {};
  sockaddr_in four{};
  std::memcpy(&four, &six, sizeof four);
  if (six.sin6_family == AF_INET) return {{four.sin_addr.s_addr}, ntohs(four.sin_port)};
  const auto& words = six.sin6_addr.s6_addr32;
  return {{words + (IN6_IS_ADDR_V4MAPPED(&six.sin6_addr) ? 3 : 0), words + 4}, ntohs(six.sin6_port)};
}

// Formats an endpoint as in /proc/net/tcp or, with `among_six`, as in /proc/net/tcp6.
std::string listed_form(Endpoint endpoint, bool among_six) {
  if (among_six && endpoint.words.size() == 1)
    endpoint.words.insert(endpoint.words.begin(), {0, 0, htonl(0xffff)});
  std::string text;
  for (const auto word : endpoint.words) text += fmt::format("{:08X}", word);
  return fmt::format("{}:{:04X}", text, endpoint.port);
}

std::string address_text(const Endpoint& endpoint) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (!endpoint.words.empty())
    inet_ntop(endpoint.words.size() == 1 ? AF_INET : AF_INET6, endpoint.words.data(), text.data(),
              text.size());
  return text.data();
}

}  // namespace

bool comes_from_this_user(const Fd& connection) {
  const auto theirs = endpoint_of(connection, getpeername);
  const auto ours = endpoint_of(connection, getsockname);
  for (const bool six : {false, true}) {
    const auto sockets = read_file(six ? "/proc/net/tcp6" : "/proc/net/tcp").value_or("");
    const size_t at = sockets.find(fmt::format(": {} {} ", listed_form(theirs, six), listed_form(ours, six)));
    if (at == std::string::npos) continue;
    const auto fields = split_words(std::string_view(sockets).substr(at, sockets.find('\n', at) - at));
    // Field 7 is the owner and field 9 is the inode. A closed socket has inode 0 and is listed as owned by
    // root.
    if (fields.size() > 9 && fields[7] == std::to_string(geteuid()) && fields[9] != "0") return true;
  }
  return false;
}

bool names_this_machine(std::string_view host, const Fd& connection, const Strings& other_names) {
  const auto name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  utsname system{};
  uname(&system);
  Strings names{"localhost", "127.0.0.1", "::1", system.nodename,
                address_text(endpoint_of(connection, getsockname))};
  names.insert(names.end(), other_names.begin(), other_names.end());
  return !name.empty() &&
         std::ranges::any_of(names, [&](const auto& known) { return equal_ignoring_case(name, known); });
}

}  // namespace wheelmill::index
