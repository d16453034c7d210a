// Sends and receives whole messages over a stream of bytes, which may be a socket or a channel of the agent.
//
// Each message is its size, as a number of base/codec.hpp, followed by its bytes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/codec.hpp"

namespace wheelmill::compile {

class MessageStream {
 public:
  // `read` returns the next bytes, or nothing at the end of the stream.
  MessageStream(std::function<std::optional<std::string>()> read, std::function<bool(std::string_view)> write)
      : read_(std::move(read)), write_(std::move(write)) {}

  // The channel must outlive the stream.
  static MessageStream over_channel(auto& channel) {
    return {[&] { return channel.receive(); }, [&](std::string_view bytes) { return channel.send(bytes); }};
  }

  // These return false, or nothing, if the other end is gone.
  bool send(std::string_view message) const;
  std::optional<std::string> receive();

  bool send_value(const auto& value) const { return send(codec::encode(value)); }
  template <class T>
  std::optional<T> receive_value() {
    const auto message = receive();
    return message ? codec::decode<T>(*message) : std::nullopt;
  }

 private:
  std::function<std::optional<std::string>()> read_;
  std::function<bool(std::string_view)> write_;
  std::string unread_;
};

}  // namespace wheelmill::compile
