// Unix sockets at a path of any length. A socket's address is limited to 107 bytes, so these functions reach
// the socket through a descriptor of its directory.
#pragma once

#include <string>

#include "base/fd.hpp"

namespace wheelmill::agent {

// Replaces any file at `path`. Every user who can reach the directory may connect.
Result<Fd> listen_at_path(const std::string& path);
Result<Fd> connect_to_path(const std::string& path);

}  // namespace wheelmill::agent
