// The Unix socket on which the helper answers launchers. An address is a path, or "@" and a name in the
// abstract namespace.
#pragma once

#include <optional>
#include <string>

#include "base/fd.hpp"
#include "compile/remote/messages.hpp"

namespace wheelmill::compile {

Result<Fd> listen_for_launchers(const std::string& address);

// Returns nothing if the helper is gone or does not answer.
std::optional<HelperReply> ask_helper(const std::string& address, const HelperRequest& request);

// Returns nothing unless the bytes are a request of this version of the launcher.
std::optional<HelperRequest> parse_helper_request(std::string_view bytes);

}  // namespace wheelmill::compile
