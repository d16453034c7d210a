// Identifies the client of a connection, so that private pages are served only to the user who started the
// server. It asks the kernel, so the user needs no password.
#pragma once

#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill::index {

// Whether the client is a process of this user on this machine. A loopback address does not prove that,
// because other users of a login node and local proxies also connect from it.
bool comes_from_this_user(const Fd& connection);

// Whether a Host header is localhost, this machine's name, the connection's local address, or one of
// `other_names`. This blocks DNS rebinding, in which a web site points its own name at this machine.
bool names_this_machine(std::string_view host, const Fd& connection, const Strings& other_names);

}  // namespace wheelmill::index
