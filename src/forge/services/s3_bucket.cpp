#include "forge/services/s3_bucket.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "hash/sha256.hpp"

namespace wheelmill::forge {

std::string S3Bucket::file_of(std::string_view key) const {
  return join_path(directory, hash::Sha256().add(key).hex());
}

Result<> S3Bucket::put(std::string_view key, const http::Source& contents) const {
  TRY(make_directories(directory));
  const auto staged = TRY(TemporaryDirectory::create(directory));
  const Fd file = TRY(open_file(staged.path() + "/object", O_WRONLY | O_CREAT));
  TRY(contents([&](std::string_view piece) { return write_all(file.get(), piece); }));
  TRY(rename_path(staged.path() + "/object", file_of(key)));
  return write_file_atomically(file_of(key) + ".key", key);
}

Result<> S3Bucket::remove(std::string_view key) const {
  TRY(remove_tree(file_of(key) + ".key"));
  return remove_tree(file_of(key));
}

Strings S3Bucket::keys(std::string_view prefix) const {
  Strings found;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    if (!name.ends_with(".key")) continue;
    const auto key = read_file(join_path(directory, name));
    if (key && key->starts_with(prefix)) found.push_back(*key);
  }
  std::ranges::sort(found);
  return found;
}

Result<http::Source> file_part(const std::string& path, uint64_t offset, uint64_t count) {
  const auto file = std::make_shared<Fd>(TRY(open_file(path, O_RDONLY)));
  return [=](const Sink& sink) -> Result<> {
    lseek(file->get(), static_cast<off_t>(offset), SEEK_SET);
    std::array<char, 65536> buffer;
    for (uint64_t left = count; left > 0;) {
      const size_t read =
          TRY(read_some(file->get(), std::span(buffer).first(std::min<uint64_t>(left, buffer.size()))));
      if (read == 0) break;
      TRY(sink({buffer.data(), read}));
      left -= read;
    }
    return {};
  };
}

}  // namespace wheelmill::forge
