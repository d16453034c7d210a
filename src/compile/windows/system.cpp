// The Windows implementation of system.hpp.
#include "compile/system.hpp"

#include <fcntl.h>
#include <zlib.h>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/windows/win32.hpp"

namespace wheelmill::compile {
namespace {

OVERLAPPED position_at(uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

// zlib's sizes have 32 bits on Windows.
constexpr uint64_t largest_for_zlib = uint64_t{2} << 30;

}  // namespace

std::optional<FileIdentity> file_identity(const std::string& path) {
  const auto file = win32::open_for_attributes(path);
  BY_HANDLE_FILE_INFORMATION facts{};
  FILE_BASIC_INFO times{};
  if (!file || GetFileInformationByHandle(file.get(), &facts) == 0 ||
      GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) == 0)
    return std::nullopt;
  return FileIdentity{.device = facts.dwVolumeSerialNumber,
                      .inode = uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow,
                      .size = uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow,
                      .links = facts.nNumberOfLinks,
                      .modified_ns = win32::unix_nanoseconds(times.LastWriteTime.QuadPart),
                      .changed_ns = win32::unix_nanoseconds(times.ChangeTime.QuadPart)};
}

size_t read_at(int file, std::span<char> buffer, uint64_t offset) {
  auto position = position_at(offset);
  DWORD count = 0;
  return ReadFile(win32::handle_of(file), buffer.data(), buffer.size(), &count, &position) == 0 ? 0 : count;
}

void write_at(int file, std::string_view bytes, uint64_t offset) {
  auto position = position_at(offset);
  DWORD count = 0;
  WriteFile(win32::handle_of(file), bytes.data(), bytes.size(), &count, &position);
}

void touch_file(const std::string& path) {
  if (const auto file = open_file(path, O_WRONLY)) touch_file(file->get());
}

void touch_file(int file) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  SetFileTime(win32::handle_of(file), nullptr, nullptr, &now);
}

// A wait for a lock polls, so it needs no interruption.
std::jthread interrupt_lock_waits() { return {}; }

void release_free_memory() {}

uint64_t memory_of_own_tree() { return 0; }

// zstd is not packaged for mingw-w64. A value is its size, as a number of base/codec.hpp, and a zlib stream.
Result<std::string> compress(std::string_view value) {
  if (value.size() > largest_for_zlib)
    return fail("cannot compress a value of {}", format_size(value.size()));
  std::string packed;
  codec::put_number(packed, value.size());
  const size_t start = packed.size();
  uLongf size = compressBound(value.size());
  packed.resize(start + size);
  constexpr int fast_level = 3;
  if (compress2(reinterpret_cast<Bytef*>(&packed[start]), &size, reinterpret_cast<const Bytef*>(value.data()),
                value.size(), fast_level) != Z_OK)
    return fail("cannot compress a value");
  packed.resize(start + size);
  return packed;
}

std::optional<std::string> decompress(std::string_view packed, uint64_t largest_size) {
  const auto size = codec::take_number(packed);
  if (!size || *size > std::min(largest_size, largest_for_zlib)) return std::nullopt;
  std::string value(*size, '\0');
  uLongf written = *size;
  const int status = uncompress(reinterpret_cast<Bytef*>(value.data()), &written,
                                reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  if (status != Z_OK || written != *size) return std::nullopt;
  return value;
}

std::string_view compression_mark() { return "z"; }

}  // namespace wheelmill::compile
