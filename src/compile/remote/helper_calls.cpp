#include "compile/remote/helper_calls.hpp"

#include "base/codec.hpp"
#include "compile/system.hpp"

namespace wheelmill::compile {

std::optional<HelperReply> ask_helper(const std::string& address, const HelperRequest& request) {
  std::string bytes(helper_protocol);
  codec::put(bytes, request);
  return codec::decode<HelperReply>(call_local_server(address, bytes).value_or(""));
}

std::optional<HelperRequest> parse_helper_request(std::string_view bytes) {
  if (!bytes.starts_with(helper_protocol)) return std::nullopt;
  return codec::decode<HelperRequest>(bytes.substr(helper_protocol.size()));
}

}  // namespace wheelmill::compile
