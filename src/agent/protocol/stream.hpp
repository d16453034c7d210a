// Many conversations over one pair of pipes, none able to hold up another.
//
// A frame is a 32-bit size, a 32-bit channel number, a kind byte and the payload. One side opens a channel
// with a request, both may send data on it, and the other side closes it with a result. A sender may have
// only a fixed window of data unread, so a slow reader slows its own channel and memory stays bounded.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace wheelmill::agent {

struct Wire;
struct ChannelState;

class Channel {
 public:
  Channel(std::shared_ptr<Wire> wire, std::shared_ptr<ChannelState> state);
  Channel(Channel&&) noexcept = default;
  Channel& operator=(Channel&&) = delete;
  // A channel that is dropped while open asks its other end to stop.
  ~Channel();

  // Waits for room. False once the other end has closed the channel or asked to stop.
  bool send(std::string_view data);
  // Says that no more data follows.
  void end();
  // The next piece of data; nothing after the last.
  std::optional<std::string> receive();

  // Asks the other end to stop its work. Safe from any thread.
  void stop();
  // Set when the other end asks that, or the connection is lost.
  std::stop_token stop_token() const;

  // Also ends a `send` or `receive` that waits on another thread.
  void close(const Result<std::string>& result);
  // Waits for the other end to close the channel, dropping unread data.
  Result<std::string> result();

 private:
  std::shared_ptr<Wire> wire_;
  std::shared_ptr<ChannelState> state_;
};

// Copies are the same connection.
class Connection {
 public:
  // The two sides number their channels apart.
  enum class Side { engine, agent };
  // Called on the reading thread, so it must not wait.
  using Accept = std::function<void(Channel, std::string request)>;

  Connection(Fd input, Fd output, Side side);

  // Reads frames until the other side hangs up. One thread must be in here for channels to work.
  void read_until_closed(const Accept& accept);
  Channel open(std::string_view request) const;
  // Closes our output, which ends the other side. Safe from any thread.
  void hang_up();

 private:
  std::shared_ptr<Wire> wire_;
};

// One message with its size, for the greetings that precede the frames. Reads no byte beyond it.
Result<> write_message(int fd, std::string_view message);
Result<std::string> read_message(int fd);

}  // namespace wheelmill::agent
