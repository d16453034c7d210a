// The Unix sockets on which the helper and the pool answer launchers. An address is a path, or "@" and a name
// in the abstract namespace.
#pragma once

#include <string>

#include "base/fd.hpp"
#include "compile/workers/message_stream.hpp"

namespace wheelmill::compile {

Result<Fd> listen_for_launchers(const std::string& address);
Result<Fd> connect_to_helper(const std::string& address);

// Makes reads and writes fail after a few minutes, so that a hung process does not hang the other one.
void limit_waits_on(const Fd& socket);
// A plain write would raise SIGPIPE if the helper has died. The launcher cannot ignore that signal, because
// the compiler would inherit the setting.
bool send_without_signal(const Fd& socket, std::string_view bytes);

// The socket must outlive the stream.
MessageStream stream_over_socket(const Fd& socket);

}  // namespace wheelmill::compile
