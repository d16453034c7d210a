// Multiplexes many channels over one pair of pipes, so that no channel can block another.
//
// A frame is a 32-bit size, a 32-bit channel number, a kind byte and the payload. One side opens a channel
// with a request, both sides may send data, and the other side closes the channel with a result. A sender may
// have only a fixed window of unread data. So a slow reader slows only its own channel, and memory use stays
// bounded.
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
  // Destroying an open channel asks the other end to stop.
  ~Channel();

  // Blocks while the window is full. Returns false once the other end has closed the channel or asked to
  // stop.
  bool send(std::string_view data);
  // Tells the other end that no more data follows.
  void end();
  // Returns the next chunk of data, or nullopt at the end.
  std::optional<std::string> receive();

  // Asks the other end to stop its work. Thread-safe.
  void stop();
  // The token fires when the other end calls `stop`, or when the connection is lost.
  std::stop_token stop_token() const;

  // Sends the result. Also wakes a `send` or `receive` that is blocked on another thread.
  void close(const Result<std::string>& result);
  // Waits for the other end to close the channel, and discards unread data.
  Result<std::string> result();

 private:
  std::shared_ptr<Wire> wire_;
  std::shared_ptr<ChannelState> state_;
};

// Copies of a Connection share the same pipes and channels.
class Connection {
 public:
  // The engine uses odd channel numbers and the agent uses even ones, so they never collide.
  enum class Side { engine, agent };
  // Called on the reader thread when the other side opens a channel. It must not block.
  using Accept = std::function<void(Channel, std::string request)>;

  Connection(Fd input, Fd output, Side side);

  // Reads frames until the other side disconnects. Channels work only while a thread runs this method.
  void read_until_closed(const Accept& accept);
  Channel open(std::string_view request) const;
  // Closes the output pipe, which makes the other side exit. Thread-safe.
  void hang_up();

 private:
  std::shared_ptr<Wire> wire_;
};

// These functions transfer one length-prefixed message of the handshake, before frames are in use.
// `read_message` never reads past the end of its message.
Result<> write_message(int fd, std::string_view message);
Result<std::string> read_message(int fd);

}  // namespace wheelmill::agent
