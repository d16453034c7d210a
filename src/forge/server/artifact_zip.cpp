#include "forge/server/artifact_zip.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>

#include "base/files.hpp"
#include "zip/writer.hpp"

namespace wheelmill::forge {
namespace {

constexpr uint16_t zip_from_unix = 3 << 8;

// Returns the Unix file type, or 0 if the zip does not record one.
uint32_t file_type_of(const zip::Member& member) { return (member.attributes >> 16) & S_IFMT; }

Result<> unpack_member(const zip::Zip& zip, const zip::Member& member, const std::string& path,
                       const std::stop_token& stop) {
  zip::Reader reader(zip.file.get(), TRY(zip::locate(zip, member)), stop);
  TRY(make_directories(parent_path(path)));
  const Fd file = TRY(open_file(path, O_WRONLY | O_CREAT | O_TRUNC));
  TRY(reader.stream_to([&](std::string_view piece) { return write_all(file.get(), piece); }));
  return reader.finish();
}

uint32_t dos_time(std::chrono::system_clock::time_point moment) {
  const time_t seconds = std::chrono::system_clock::to_time_t(moment);
  tm time{};
  localtime_r(&seconds, &time);
  return std::max(time.tm_year - 80, 0) << 25 | (time.tm_mon + 1) << 21 | time.tm_mday << 16 |
         time.tm_hour << 11 | time.tm_min << 5 | time.tm_sec / 2;
}

}  // namespace

bool is_zip_name(std::string_view name) { return to_lower(name).ends_with(".zip"); }

Result<Strings> unpack_zip(const std::string& path, const std::string& directory,
                           const std::stop_token& stop) {
  const auto zip = zip::read_zip(TRY(open_file(path, O_RDONLY)), "artifact");
  if (!zip) return fail("cannot read the zip: {}", zip.error().message);
  Strings files;
  for (const auto& member : zip->members) {
    const auto type = file_type_of(member);
    if (member.is_directory() || type == S_IFDIR) continue;
    if (type != 0 && type != S_IFREG) {
      return fail("\"{}\" is not a regular file: an artifact can contain only plain files", member.name);
    }
    TRY(store::check_artifact_path(member.name));
    if (const auto done = unpack_member(*zip, member, join_path(directory, member.name), stop); !done) {
      return fail("cannot unpack {} from the zip: {}", member.name, done.error().message);
    }
    files.push_back(member.name);
  }
  std::ranges::sort(files);
  return files;
}

Result<> write_zip(const store::Artifact& artifact, const Sink& sink) {
  // Buffer headers and small files, because each write to `sink` may become a packet.
  constexpr size_t least_piece = 65536;
  std::string held;
  zip::ZipWriter writer([&](std::string_view bytes) -> Result<> {
    if (held.empty() && bytes.size() >= least_piece) return sink(bytes);
    held += bytes;
    return held.size() < least_piece ? Result<>() : sink(std::exchange(held, {}));
  });
  for (const auto& stored : artifact.files) {
    const Fd file = TRY(open_file(join_path(artifact.directory, stored.path), O_RDONLY));
    TRY(writer.store({.name = stored.path,
                      .size = stored.size,
                      .modified = dos_time(artifact.created),
                      .attributes = uint32_t{S_IFREG | 0644} << 16,
                      .made_by = zip_from_unix | 20,
                      .utf8 = true},
                     file.get()));
  }
  TRY(writer.finish());
  return held.empty() ? Result<>() : sink(held);
}

}  // namespace wheelmill::forge
