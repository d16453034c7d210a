#include "compile/storage/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view format_version = "v1";
// No linker takes an object of this size. It keeps a foreign file from asking for all memory.
constexpr uint64_t largest_value = uint64_t{8} << 30;

std::string checksum(std::string_view key, std::string_view packed) {
  return Hasher().add(key).add(packed).digest();
}

}  // namespace

std::string path_in_cache(const std::string& objects, std::string_view name) {
  return fmt::format("{}/{}/{}", objects, format_version, name);
}

std::string stored_path(const std::string& objects, Shelf shelf, const std::string& key) {
  return path_in_cache(
      objects, fmt::format("{}/{}/{}", shelf_names.at(static_cast<size_t>(shelf)), key.substr(0, 2), key));
}

std::string lock_path(const std::string& objects, const std::string& key) {
  return path_in_cache(objects, "locks/" + key);
}

bool is_intact(std::string_view key, std::string_view stored) {
  return stored.size() >= digest_size && stored.starts_with(checksum(key, stored.substr(digest_size)));
}

std::optional<std::string> unpack(std::string_view key, std::string_view stored) {
  if (!is_intact(key, stored)) return std::nullopt;
  const auto packed = stored.substr(digest_size);
  // zstd's two error values are larger still.
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > largest_value) return std::nullopt;
  std::string encoded(size, '\0');
  if (ZSTD_decompress(encoded.data(), size, packed.data(), packed.size()) != size) return std::nullopt;
  return encoded;
}

std::optional<std::string> load_encoded(const std::string& objects, Shelf shelf, const std::string& key) {
  const auto path = stored_path(objects, shelf, key);
  auto encoded = unpack(key, read_file(path).value_or(""));
  if (encoded) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return encoded;
}

Result<> store_encoded(const std::string& objects, Shelf shelf, const std::string& key,
                       std::string_view encoded) {
  std::string packed(ZSTD_compressBound(encoded.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), encoded.data(), encoded.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) return fail("cannot compress an object: {}", ZSTD_getErrorName(size));
  packed.resize(size);

  // No fsync: an entry that a power cut leaves unfinished fails its checksum.
  const auto path = stored_path(objects, shelf, key);
  TRY(make_directories(parent_path(path)));
  const auto written = write_file_atomically(path, checksum(key, packed) + packed);
  if (written) return {};
  // Without the file's name, a run's summary can count a full disk as one reason.
  const auto& message = written.error().message;
  return fail("cannot write to the cache{}", message.substr(std::min(message.rfind(": "), message.size())));
}

bool is_key(std::string_view text) {
  return text.size() == digest_size && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_older_than(const StoredFile& file, std::optional<int64_t> seconds) {
  return seconds && (now_ns() - file.info.modified_ns) / 1'000'000'000 >= *seconds;
}

Result<std::vector<StoredFile>> stored_files(const std::string& objects) {
  std::vector<StoredFile> files;
  for (size_t shelf = 0; shelf < shelf_names.size(); ++shelf) {
    const auto shards = path_in_cache(objects, shelf_names.at(shelf));
    if (!is_directory(shards)) continue;
    for (const auto& shard : TRY(list_directory(shards))) {
      const auto directory = join_path(shards, shard);
      for (const auto& name : list_directory(directory).value_or(Strings{})) {
        const auto path = join_path(directory, name);
        if (const auto info = link_info(path))
          files.push_back({static_cast<Shelf>(shelf), is_key(name) ? name : "", path, *info});
      }
    }
  }
  // File times are coarse. Of equals, objects come before what only serves them.
  std::ranges::stable_sort(files, std::greater{},
                           [](const StoredFile& file) { return file.info.modified_ns; });
  return files;
}

}  // namespace wheelmill::compile
