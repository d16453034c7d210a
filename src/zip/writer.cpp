#include "zip/writer.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>
#include <initializer_list>

namespace wheelmill::zip {
namespace {

// Encodes pairs of a value and its width in bytes, in little-endian order.
std::string zip_fields(std::initializer_list<std::pair<uint64_t, size_t>> fields) {
  std::string bytes;
  for (const auto& [value, width] : fields) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

std::string zip64_extra(const std::string& values) {
  return values.empty() ? "" : zip_fields({{1, 2}, {values.size(), 2}}) + values;
}

Result<std::string> deflate_text(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
               text.size()) != Z_OK) {
    return fail("cannot compress the metadata");
  }
  // A zip holds the stream without zlib's header and checksum.
  return packed.substr(2, size - 6);
}

}  // namespace

Result<> ZipWriter::write(std::string_view bytes) {
  offset_ += bytes.size();
  return sink_(bytes);
}

Result<> ZipWriter::start_member(const Member& member) {
  if (member.name.size() > 0xffff) return fail("a name is too long for a zip");
  const bool large = std::max(member.size, member.packed_size) >= zip64_marker;
  const bool far = offset_ >= zip64_marker;
  const auto sizes = large ? zip_fields({{member.size, 8}, {member.packed_size, 8}}) : "";
  const auto common = zip_fields({{large || far ? 45 : 20, 2},
                                  {member.utf8 ? 0x800 : 0, 2},
                                  {member.deflated ? 8 : 0, 2},
                                  {member.modified, 4},
                                  {member.crc, 4},
                                  {large ? zip64_marker : member.packed_size, 4},
                                  {large ? zip64_marker : member.size, 4},
                                  {member.name.size(), 2}});
  const auto extra = zip64_extra(sizes + (far ? zip_fields({{offset_, 8}}) : ""));
  directory_ +=
      zip_fields({{zip_directory_entry, 4}, {member.made_by, 2}}) + common +
      zip_fields({{extra.size(), 2}, {0, 6}, {member.attributes, 4}, {std::min(offset_, zip64_marker), 4}}) +
      member.name + extra;
  ++count_;
  const auto local_extra = zip64_extra(sizes);
  return write(zip_fields({{zip_local_header, 4}}) + common + zip_fields({{local_extra.size(), 2}}) +
               member.name + local_extra);
}

Result<> ZipWriter::copy(const Zip& from, const Member& member, std::string name) {
  const auto extent = TRY(locate(from, member));
  auto renamed = member;
  renamed.name = std::move(name);
  TRY(start_member(renamed));
  Reader packed(from.file.get(), {extent.offset, extent.packed_size, extent.packed_size});
  return packed.stream_to([&](std::string_view piece) { return write(piece); });
}

// Reads the file twice, so that the CRC and the sizes can be written before the data. Otherwise a client that
// unpacks while it downloads could not find the end of a member that is itself a zip.
Result<> ZipWriter::store(Member member, int file) {
  member.packed_size = member.size;
  const Extent whole{0, member.size, member.size};
  TRY(Reader(file, whole).stream_to([&](std::string_view piece) -> Result<> {
    member.crc = crc32_gzip_refl(member.crc, reinterpret_cast<const uint8_t*>(piece.data()), piece.size());
    return {};
  }));
  TRY(start_member(member));
  return Reader(file, whole).stream_to([&](std::string_view piece) { return write(piece); });
}

Result<> ZipWriter::add(Member member, std::string_view text) {
  const auto packed = TRY(deflate_text(text));
  member.size = text.size();
  member.packed_size = packed.size();
  member.crc = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  member.deflated = true;
  TRY(start_member(member));
  return write(packed);
}

Result<> ZipWriter::finish() {
  const uint64_t start = offset_;
  const uint64_t size = directory_.size();
  TRY(write(directory_));
  if (count_ >= 0xffff || offset_ >= zip64_marker) {
    const uint64_t record = offset_;
    TRY(write(zip_fields({{zip64_end, 4},
                          {44, 8},
                          {45, 2},
                          {45, 2},
                          {0, 8},
                          {count_, 8},
                          {count_, 8},
                          {size, 8},
                          {start, 8}})));
    TRY(write(zip_fields({{zip64_locator, 4}, {0, 4}, {record, 8}, {1, 4}})));
  }
  const uint64_t count = std::min<uint64_t>(count_, 0xffff);
  return write(zip_fields(
      {{zip_end, 4}, {0, 4}, {count, 2}, {count, 2}, {size, 4}, {std::min(start, zip64_marker), 4}, {0, 2}}));
}

}  // namespace wheelmill::zip
