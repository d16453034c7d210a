// Who is at the other end of a connection, for pages that are not for everyone.
#pragma once

#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill::index {

// Whether it is a process of this user on this machine. A loopback address does not say so: every user of a
// login node has one, and so has a proxy.
bool comes_from_this_user(const Fd& connection);

// Whether a Host header is localhost, this machine's name, the address that was connected to, or one of
// `other_names`. A web site that has pointed its own name at this machine sends that name.
bool names_this_machine(std::string_view host, const Fd& connection, const Strings& other_names);

}  // namespace wheelmill::index
