#include "agent/protocol/stream.hpp"

#include <array>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

namespace wheelmill::agent {
namespace {

enum class Kind : char { open, data, credit, end, stop, succeeded, failed };

constexpr size_t header_size = 9;
constexpr size_t window = size_t{512} << 10;
constexpr size_t max_chunk_size = size_t{64} << 10;
constexpr size_t max_message_size = size_t{256} << 20;

void put_u32(std::string& out, size_t number) {
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(number >> shift);
}

uint32_t get_u32(std::string_view in) {
  uint32_t number = 0;
  for (size_t i = 0; i < 4 && i < in.size(); ++i) number |= uint32_t{static_cast<uint8_t>(in[i])} << (8 * i);
  return number;
}

Result<std::string> read_exactly(int fd, size_t size) {
  if (size > max_message_size) return fail("received data that is not in wheelmill's protocol");
  std::string data(size, '\0');
  for (std::span<char> rest = data; !rest.empty();) {
    const size_t count = TRY(read_some(fd, rest));
    if (count == 0) return fail("the connection was closed by the other side");
    rest = rest.subspan(count);
  }
  return data;
}

}  // namespace

// Wire::mutex guards all fields except `number` and `stop`.
struct ChannelState {
  uint32_t number = 0;
  std::stop_source stop;
  std::condition_variable changed;
  std::deque<std::string> unread;
  size_t credit = window;  // How many more bytes this side may send.
  size_t owed = 0;         // Bytes that were read but not yet credited back to the sender.
  bool ended = false;
  std::optional<Result<std::string>> result;
};

struct Wire {
  Fd input;
  std::mutex output_mutex;
  Fd output;

  std::mutex mutex;
  std::map<uint32_t, std::shared_ptr<ChannelState>> channels;
  uint32_t next_number = 0;
  bool lost = false;

  // Write errors are ignored, because the reader thread detects the lost connection.
  void write(uint32_t channel, Kind kind, std::string_view payload = {}) {
    std::string frame;
    frame.reserve(header_size + payload.size());
    put_u32(frame, payload.size());
    put_u32(frame, channel);
    frame += static_cast<char>(kind);
    frame += payload;
    const std::lock_guard lock(output_mutex);
    if (output) best_effort(write_all(output.get(), frame));
  }

  std::shared_ptr<ChannelState> add(std::optional<uint32_t> number) {
    auto state = std::make_shared<ChannelState>();
    const std::lock_guard lock(mutex);
    state->number = number ? *number : (next_number += 2);
    if (lost) state->result = Result<std::string>(fail("the connection to the job is lost"));
    channels[state->number] = state;
    return state;
  }

  void deliver(uint32_t number, Kind kind, std::string payload) {
    std::unique_lock lock(mutex);
    const auto found = channels.find(number);
    if (found == channels.end()) return;
    const auto state = found->second;
    if (kind == Kind::data) {
      state->unread.push_back(std::move(payload));
    } else if (kind == Kind::credit) {
      state->credit += get_u32(payload);
    } else if (kind == Kind::end) {
      state->ended = true;
    } else if (kind == Kind::stop) {
      lock.unlock();  // Stop callbacks may use the wire.
      state->stop.request_stop();
      lock.lock();
    } else if (!state->result) {
      state->result = kind == Kind::succeeded ? Result<std::string>(std::move(payload)) : fail("{}", payload);
    }
    lock.unlock();
    state->changed.notify_all();
  }
};

Channel::Channel(std::shared_ptr<Wire> wire, std::shared_ptr<ChannelState> state)
    : wire_(std::move(wire)), state_(std::move(state)) {}

Channel::~Channel() {
  if (!state_) return;
  std::unique_lock lock(wire_->mutex);
  wire_->channels.erase(state_->number);
  const bool open = !state_->result;
  lock.unlock();
  if (open) stop();
}

bool Channel::send(std::string_view data) {
  while (!data.empty()) {
    std::unique_lock lock(wire_->mutex);
    // Keep sending after a stop request while there is credit, so that a cancelled step's last output
    // arrives.
    state_->changed.wait(
        lock, [&] { return state_->credit > 0 || state_->result || state_->stop.stop_requested(); });
    if (state_->result || state_->credit == 0) return false;
    const auto piece = data.substr(0, std::min(state_->credit, max_chunk_size));
    state_->credit -= piece.size();
    lock.unlock();
    wire_->write(state_->number, Kind::data, piece);
    data.remove_prefix(piece.size());
  }
  return !state_->stop.stop_requested();
}

void Channel::end() { wire_->write(state_->number, Kind::end); }

std::optional<std::string> Channel::receive() {
  std::unique_lock lock(wire_->mutex);
  state_->changed.wait(lock, [&] {
    return !state_->unread.empty() || state_->ended || state_->result || state_->stop.stop_requested();
  });
  if (state_->unread.empty()) return std::nullopt;
  auto piece = std::move(state_->unread.front());
  state_->unread.pop_front();
  state_->owed += piece.size();
  if (state_->owed >= window / 2) {
    std::string credit;
    put_u32(credit, std::exchange(state_->owed, 0));
    lock.unlock();
    wire_->write(state_->number, Kind::credit, credit);
  }
  return piece;
}

void Channel::stop() { wire_->write(state_->number, Kind::stop); }

std::stop_token Channel::stop_token() const { return state_->stop.get_token(); }

void Channel::close(const Result<std::string>& result) {
  wire_->write(state_->number, result ? Kind::succeeded : Kind::failed,
               result ? *result : result.error().message);
  wire_->deliver(state_->number, Kind::succeeded, {});
}

Result<std::string> Channel::result() {
  while (receive()) {
  }
  std::unique_lock lock(wire_->mutex);
  state_->changed.wait(lock, [&] { return state_->result.has_value(); });
  return std::move(*state_->result);
}

Connection::Connection(Fd input, Fd output, Side side) : wire_(std::make_shared<Wire>()) {
  wire_->input = std::move(input);
  wire_->output = std::move(output);
  wire_->next_number = side == Side::engine ? 1 : 0;
}

void Connection::read_until_closed(const Accept& accept) {
  while (const auto header = read_exactly(wire_->input.get(), header_size)) {
    auto payload = read_exactly(wire_->input.get(), get_u32(*header));
    if (!payload) break;
    const uint32_t number = get_u32(std::string_view(*header).substr(4));
    const auto kind = static_cast<Kind>(header->back());
    if (kind == Kind::open) {
      accept(Channel(wire_, wire_->add(number)), *std::move(payload));
    } else {
      wire_->deliver(number, kind, *std::move(payload));
    }
  }

  std::unique_lock lock(wire_->mutex);
  wire_->lost = true;
  const auto open = wire_->channels;
  lock.unlock();
  for (const auto& [number, state] : open) {
    wire_->deliver(number, Kind::failed, "the connection to the job is lost");
    wire_->deliver(number, Kind::stop, {});
  }
}

Channel Connection::open(std::string_view request) const {
  auto state = wire_->add(std::nullopt);
  wire_->write(state->number, Kind::open, request);
  return {wire_, std::move(state)};
}

void Connection::hang_up() {
  const std::lock_guard lock(wire_->output_mutex);
  wire_->output.close();
}

Result<> write_message(int fd, std::string_view message) {
  std::string framed;
  put_u32(framed, message.size());
  return write_all(fd, framed.append(message));
}

Result<std::string> read_message(int fd) {
  const auto size = TRY(read_exactly(fd, 4));
  return read_exactly(fd, get_u32(size));
}

}  // namespace wheelmill::agent
