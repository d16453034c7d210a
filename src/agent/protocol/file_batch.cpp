#include "agent/protocol/file_batch.hpp"

#include <fcntl.h>

#include <array>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

constexpr size_t batch_piece_size = size_t{64} << 10;
constexpr int piece_size_bits = 32;
constexpr int time_bits = 64;

void append_number(std::string& data, uint64_t number, int bits) {
  for (int shift = 0; shift < bits; shift += 8) data += static_cast<char>(number >> shift);
}

// Reads a channel's data in lengths of the caller's choice.
class BatchReader {
 public:
  explicit BatchReader(Channel& channel) : channel_(channel) {}

  // Returns up to `limit` bytes, which are valid until the next call. Returns none at the end of the data.
  std::string_view take(size_t limit) {
    if (taken_ == data_.size()) {
      data_ = channel_.receive().value_or("");
      taken_ = 0;
    }
    const auto part = std::string_view(data_).substr(taken_, limit);
    taken_ += part.size();
    return part;
  }

  std::optional<uint64_t> take_number(int bits) {
    uint64_t number = 0;
    for (int shift = 0; shift < bits; shift += 8) {
      const auto byte = take(1);
      if (byte.empty()) return std::nullopt;
      number |= uint64_t{static_cast<uint8_t>(byte.front())} << shift;
    }
    return number;
  }

 private:
  Channel& channel_;
  std::string data_;
  size_t taken_ = 0;
};

Result<bool> receive_pieces(BatchReader& reader, const std::string& path,
                            const std::function<void(std::string_view)>& watch) {
  auto size = reader.take_number(piece_size_bits);
  if (!size) return false;
  const Fd file = TRY(open_file(path, O_WRONLY | O_CREAT | O_TRUNC));
  for (; size && *size > 0; size = reader.take_number(piece_size_bits)) {
    for (size_t left = *size; left > 0;) {
      const auto part = reader.take(left);
      if (part.empty()) return false;
      if (watch) watch(part);
      TRY(write_all(file.get(), part, path));
      left -= part.size();
    }
  }
  return size.has_value();
}

}  // namespace

Result<bool> send_batch(Channel& channel, const Strings& paths, const std::stop_token& stop) {
  std::array<char, batch_piece_size> buffer;
  std::string held;
  for (const auto& path : paths) {
    // Opening a named pipe would block.
    const auto info = file_info(path);
    if (info && info->kind != FileKind::file) return fail("cannot read {}: it is not a file", path);
    const Fd file = TRY(open_file(path, O_RDONLY));
    for (size_t count = 1; count > 0;) {
      if (stop.stop_requested()) return fail("stopped reading {}", path);
      count = TRY(read_some(file.get(), buffer, path));
      append_number(held, count, piece_size_bits);
      held.append(buffer.data(), count);
      if (held.size() < batch_piece_size) continue;
      if (!channel.send(held)) return false;
      held.clear();
    }
    append_number(held, info ? info->modified_ns : 0, time_bits);
  }
  return channel.send(held);
}

Result<bool> receive_batch(Channel& channel, const Strings& paths, const BatchOptions& options) {
  BatchReader reader(channel);
  std::string directory;
  for (const auto& path : paths) {
    if (parent_path(path) != directory) {
      directory = parent_path(path);
      TRY(make_directories(directory));
    }
    if (!TRY(receive_pieces(reader, path, options.watch))) return false;
    const auto time = reader.take_number(time_bits);
    if (!time) return false;
    if (options.keeps_times) TRY(set_modified_time(path, static_cast<int64_t>(*time)));
  }
  return true;
}

}  // namespace wheelmill::agent
