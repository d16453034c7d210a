#include "compile/workers/message_stream.hpp"

namespace wheelmill::compile {
namespace {

constexpr uint64_t largest_message = uint64_t{1} << 30;
constexpr size_t longest_number = 10;

}  // namespace

bool MessageStream::send(std::string_view message) const {
  // The start of the message goes with its size, so that a small message is one write.
  constexpr size_t first_part = 4096;
  std::string start;
  codec::put_number(start, message.size());
  start += message.substr(0, first_part);
  return write_(start) && (message.size() <= first_part || write_(message.substr(first_part)));
}

std::optional<std::string> MessageStream::receive() {
  for (;;) {
    std::string_view rest = unread_;
    const auto size = codec::take_number(rest);
    if (size ? *size > largest_message : unread_.size() >= longest_number) return std::nullopt;
    if (size && rest.size() >= *size) {
      const size_t start = unread_.size() - rest.size();
      auto message = std::exchange(unread_, std::string(rest.substr(*size)));
      message.resize(start + *size);
      message.erase(0, start);
      return message;
    }
    const auto bytes = read_();
    if (!bytes) return std::nullopt;
    unread_ += *bytes;
  }
}

}  // namespace wheelmill::compile
