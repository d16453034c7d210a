// One request of a launcher to the helper, on both sides of the connection.
#pragma once

#include <optional>
#include <string>

#include "compile/remote/messages.hpp"

namespace wheelmill::compile {

// Returns nothing if the helper is gone or does not answer.
std::optional<HelperReply> ask_helper(const std::string& address, const HelperRequest& request);

// Returns nothing unless the bytes are a request of this version of the launcher.
std::optional<HelperRequest> parse_helper_request(std::string_view bytes);

}  // namespace wheelmill::compile
