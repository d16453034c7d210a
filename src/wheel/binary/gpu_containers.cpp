// Reads the containers in which compilers embed GPU code: NVIDIA fatbins and clang offload bundles. Both
// start at a multiple of 8 bytes.
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/bytes.hpp"
#include "wheel/binary/gpu.hpp"

namespace wheelmill::wheel {
namespace {

constexpr size_t container_alignment = 8;
constexpr std::string_view fatbin_magic("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view packed_bundle_magic = "CCOB";
constexpr size_t max_bundle_table = size_t{32} << 10;
constexpr size_t max_gpu_targets = 1000;

uint32_t word_at(const char* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Returns the first offset where a container may start, or the number of bytes searched if there is none.
size_t next_container(std::string_view bytes) {
  const uint32_t fatbin = word_at(fatbin_magic.begin());
  const uint32_t bundle = word_at(bundle_magic.begin());
  const uint32_t packed = word_at(packed_bundle_magic.begin());
  const char* const first = bytes.data();
  const size_t end = bytes.size() / container_alignment * container_alignment;
  size_t at = 0;
  for (; at < end; at += container_alignment) {
    const uint32_t word = word_at(first + at);
    if (word == fatbin || word == bundle || word == packed) break;
  }
  return at;
}

// Each reader below returns the number of bytes that it parsed, or 0 if the bytes only look like a container.

// A fatbin is a 16-byte header followed by entries. An entry's header is never compressed, and has everything
// that is needed here.
Result<uint64_t> read_fatbin(zip::Reader& reader, uint64_t start, GpuCode& code) {
  constexpr size_t entry_size = 64;
  const uint64_t length = number_at(TRY(reader.peek(start, 16)), 8, 8);
  if (!lies_within(start + 16, length, reader.size())) return 0;
  const uint64_t end = start + 16 + length;
  uint64_t at = start + 16;
  while (end - at >= entry_size) {
    const auto entry = TRY(reader.peek(at, entry_size));
    const uint64_t kind = number_at(entry, 0, 2);
    const uint64_t header = number_at(entry, 4, 4);
    const uint64_t payload = number_at(entry, 8, 8);
    const uint64_t number = number_at(entry, 28, 4);
    if (header < entry_size || !lies_within(header, payload, end - at) || number > 999) break;
    const uint64_t flags = number_at(entry, 40, 8);
    GpuTarget target{.number = static_cast<int>(number),
                     .name = (flags & 0x100000) != 0   ? "a"
                             : (flags & 0x200000) != 0 ? "f"
                                                       : ""};
    if (kind == 1) {
      target.kind = GpuTarget::Kind::ptx;
      code.ptx_version = std::max(code.ptx_version, static_cast<int>(number_at(entry, 26, 2)));
    } else if (kind == 8) {
      target.kind = GpuTarget::Kind::lto;
    }
    if (number > 0 && (kind == 1 || kind == 2 || kind == 8 || kind == 16))
      code.targets.insert(std::move(target));
    at += header + payload;
  }
  return at - start;
}

// A bundle starts with the magic string and an entry count. Each entry has an offset, a size, the length of
// its name, and the name.
uint64_t read_bundle_table(std::string_view bytes, uint64_t available, GpuCode& code) {
  if (!bytes.starts_with(bundle_magic)) return 0;
  bytes = bytes.substr(0, max_bundle_table);
  uint64_t at = bundle_magic.size() + 8;
  uint64_t end = 0;
  for (uint64_t left = number_at(bytes, bundle_magic.size(), 8); left > 0; --left) {
    const uint64_t offset = number_at(bytes, at, 8);
    const uint64_t size = number_at(bytes, at + 8, 8);
    const uint64_t name_size = number_at(bytes, at + 16, 8);
    if (name_size == 0 || !lies_within(at + 24, name_size, bytes.size()) ||
        !lies_within(offset, size, available))
      break;
    auto processor = amd_processor(bytes.substr(at + 24, name_size));
    if (size > 0 && !processor.empty() && code.targets.size() < max_gpu_targets) {
      code.targets.insert({GpuTarget::Kind::amd, 0, std::move(processor)});
    }
    at += 24 + name_size;
    end = std::max({end, at, offset + size});
  }
  return end;
}

// Decompresses the start of a bundle, which contains the table. Also returns the number of input bytes used.
std::pair<std::string, size_t> unpack_bundle_front(std::string_view packed, bool zstd) {
  std::string front(max_bundle_table, '\0');
  if (zstd) {
    const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    ZSTD_outBuffer output{front.data(), front.size(), 0};
    ZSTD_decompressStream(context.get(), &output, &input);
    return {front.substr(0, output.pos), input.pos};
  }
  uLongf size = front.size();
  uLong used = packed.size();
  uncompress2(reinterpret_cast<Bytef*>(front.data()), &size, reinterpret_cast<const Bytef*>(packed.data()),
              &used);
  return {front.substr(0, size), used};
}

// A compressed bundle has these fields: magic, version, compression method, compressed size (from version 2),
// uncompressed size, hash, and the bundle's data.
Result<uint64_t> read_packed_bundle(zip::Reader& reader, uint64_t start, GpuCode& code) {
  // zstd produces no output until it has a whole block, which can be 128 kB.
  const auto bytes = TRY(reader.peek(start, zip::Reader::max_peek / 2));
  const uint64_t version = number_at(bytes, 4, 2);
  const uint64_t method = number_at(bytes, 6, 2);
  if (version < 1 || version > 3 || method > 1) return 0;
  const size_t header = version == 1 ? 20 : version == 2 ? 24 : 32;
  const uint64_t length = version == 1 ? 0 : number_at(bytes, 8, version == 2 ? 4 : 8);
  const auto [front, used] = unpack_bundle_front(slice(bytes, header), method == 1);
  const bool valid = read_bundle_table(front, UINT64_MAX, code) > 0;
  return valid && length > 0 && lies_within(start, length, reader.size()) ? length : header + used;
}

}  // namespace

Result<GpuCode> find_gpu_code(zip::Reader& reader) {
  GpuCode code;
  for (uint64_t at = 0; lies_within(at, container_alignment, reader.size());) {
    const auto bytes = TRY(reader.peek(at, container_alignment));
    uint64_t length = next_container(bytes);
    if (length == 0) {
      if (bytes.starts_with(fatbin_magic)) {
        length = TRY(read_fatbin(reader, at, code));
      } else if (bytes.starts_with(packed_bundle_magic)) {
        length = TRY(read_packed_bundle(reader, at, code));
      } else {
        length = read_bundle_table(TRY(reader.peek(at, max_bundle_table)), reader.size() - at, code);
      }
    }
    at +=
        (std::max<uint64_t>(length, 1) + container_alignment - 1) / container_alignment * container_alignment;
  }
  return code;
}

}  // namespace wheelmill::wheel
