#include "zip/reader.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/bytes.hpp"

namespace wheelmill::zip {
namespace {

// A piece is small enough to be hashed and searched while it is still in the CPU cache.
constexpr uint64_t piece_size = uint64_t{256} << 10;
constexpr uint64_t max_checkpoints = 64;  // Each takes about 85 kB.

Result<> read_exactly(int file, uint64_t offset, char* into, size_t size) {
  while (size > 0) {
    const auto count = pread(file, into, size, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return fail_errno("read", "the file");
    if (count == 0) return fail("the file is cut short");
    into += count;
    offset += count;
    size -= count;
  }
  return {};
}

}  // namespace

struct Reader::Inflater {
  inflate_state state;
  uint64_t consumed = 0;  // Compressed bytes read, including those still in `state.next_in`.
  uint64_t produced = 0;
};

Result<std::string> read_at(int file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  TRY(read_exactly(file, offset, bytes.data(), size));
  return bytes;
}

Reader::Reader(int file, const Extent& extent, std::stop_token stop, Observer observer)
    : file_(file),
      extent_(extent),
      stop_(std::move(stop)),
      observer_(std::move(observer)),
      capacity_(std::min<uint64_t>(extent.size, 2 * max_peek)),
      input_capacity_(extent.deflated ? std::min(extent.packed_size, piece_size) : 0),
      buffer_(new char[capacity_ + input_capacity_]) {
  if (!extent.deflated) return;
  inflater_ = std::make_unique_for_overwrite<Inflater>();
  isal_inflate_init(&inflater_->state);
}

Reader::~Reader() = default;

Result<size_t> Reader::inflate_into(char* output, size_t space) {
  auto& [state, consumed, produced] = *inflater_;
  state.next_out = reinterpret_cast<uint8_t*>(output);
  state.avail_out = space;
  while (state.avail_out > 0 && state.block_state != ISAL_BLOCK_FINISH) {
    if (state.avail_in == 0) {
      state.next_in = reinterpret_cast<uint8_t*>(buffer_.get() + capacity_);
      state.avail_in = std::min<uint64_t>(input_capacity_, extent_.packed_size - consumed);
      TRY(read_exactly(file_, extent_.offset + consumed, buffer_.get() + capacity_, state.avail_in));
      consumed += state.avail_in;
    }
    const auto before = std::pair(state.avail_in, state.avail_out);
    if (isal_inflate(&state) != ISAL_DECOMP_OK) return fail("its compressed data is damaged");
    if (before == std::pair(state.avail_in, state.avail_out)) break;
  }
  produced += space - state.avail_out;
  return space - state.avail_out;
}

Result<> Reader::fill() {
  if (stop_.stop_requested()) return fail("stopped");
  char* piece = buffer_.get() + (end_ - start_);
  const size_t count = std::min({piece_size, capacity_ - (end_ - start_), size() - end_});
  if (inflater_) {
    const uint64_t last = checkpoints_.empty() ? 0 : checkpoints_.back()->produced;
    if (end_ >= last + std::max<uint64_t>(capacity_, size() / max_checkpoints)) {
      auto& copy = *checkpoints_.emplace_back(std::make_unique<Inflater>(*inflater_));
      copy.consumed -= std::exchange(copy.state.avail_in, 0);
    }
    if (TRY(inflate_into(piece, count)) != count) return fail("it is shorter than the zip's directory says");
  } else {
    TRY(read_exactly(file_, extent_.offset + end_, piece, count));
  }
  end_ += count;
  if (extent_.crc && end_ > seen_) {
    const std::string_view fresh(piece + (count - (end_ - seen_)), end_ - seen_);
    crc_ = crc32_gzip_refl(crc_, reinterpret_cast<const uint8_t*>(fresh.data()), fresh.size());
    if (observer_) observer_(fresh);
    seen_ = end_;
  }
  return {};
}

// Moves to the nearest position at or before `offset` from which reading can resume.
void Reader::jump_towards(uint64_t offset) {
  const Inflater* nearest = nullptr;
  for (const auto& checkpoint : checkpoints_) {
    if (checkpoint->produced <= offset) nearest = checkpoint.get();
  }
  uint64_t place = extent_.crc ? std::min(offset, seen_) : offset;
  if (inflater_) place = nearest != nullptr ? nearest->produced : 0;
  if (offset >= start_ && place <= end_) return;

  start_ = end_ = place;
  if (nearest != nullptr) {
    *inflater_ = *nearest;
  } else if (inflater_) {
    isal_inflate_init(&inflater_->state);
    inflater_->consumed = inflater_->produced = 0;
  }
}

Result<std::string_view> Reader::peek(uint64_t offset, size_t count) {
  offset = std::min(offset, size());
  const uint64_t wanted_end = offset + std::min<uint64_t>({count, max_peek, size() - offset});
  if (offset < start_ || offset > end_) jump_towards(offset);
  while (end_ < wanted_end) {
    if (end_ - start_ == capacity_) {
      const uint64_t kept_from = std::min(offset, end_);
      std::memmove(buffer_.get(), buffer_.get() + (kept_from - start_), end_ - kept_from);
      start_ = kept_from;
    }
    TRY(fill());
  }
  return std::string_view(buffer_.get() + (offset - start_), end_ - offset);
}

Result<std::string> Reader::read(uint64_t offset, uint64_t count) {
  if (!lies_within(offset, count, size())) return fail("it is cut short");
  std::string bytes;
  bytes.reserve(count);
  while (bytes.size() < count) bytes += TRY(peek(offset + bytes.size(), 1)).substr(0, count - bytes.size());
  return bytes;
}

Result<> Reader::stream_to(const Sink& sink) {
  for (uint64_t done = 0; done < size();) {
    const auto piece = TRY(peek(done, max_peek));
    TRY(sink(piece));
    done += piece.size();
  }
  return {};
}

Result<> Reader::finish() {
  TRY(peek(size(), 0));
  // An empty member may have no compressed data at all.
  if (inflater_ && extent_.packed_size > 0) {
    char extra = 0;
    if (TRY(inflate_into(&extra, 1)) > 0) return fail("it is longer than the zip's directory says");
    if (inflater_->state.block_state != ISAL_BLOCK_FINISH) return fail("its compressed data is cut short");
  }
  if (extent_.crc && crc_ != *extent_.crc) return fail("its CRC is wrong, so it is damaged");
  return {};
}

}  // namespace wheelmill::zip
