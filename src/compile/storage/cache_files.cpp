#include "compile/storage/cache_files.hpp"

#include <algorithm>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view format_version = "v1";
// No linker accepts an object of this size. The limit stops a file that wheelmill did not write from claiming
// all memory.
constexpr uint64_t largest_value = uint64_t{8} << 30;

std::string checksum(std::string_view key, std::string_view packed) {
  return Hasher().add(key).add(packed).digest();
}

}  // namespace

std::string path_in_cache(const std::string& objects, std::string_view name) {
  return fmt::format("{}/{}/{}", objects, format_version, name);
}

std::string stored_path(const std::string& objects, Section section, const std::string& key) {
  return path_in_cache(objects, fmt::format("{}/{}/{}", section_names.at(static_cast<size_t>(section)),
                                            key.substr(0, 2), key));
}

std::string lock_path(const std::string& objects, const std::string& key) {
  return path_in_cache(objects, "locks/" + key);
}

Result<std::string> pack(std::string_view key, std::string_view value) {
  const auto packed = TRY(compress(value));
  return checksum(key, packed) + packed;
}

bool is_intact(std::string_view key, std::string_view stored) {
  return stored.size() >= digest_size && stored.starts_with(checksum(key, stored.substr(digest_size)));
}

std::optional<std::string> unpack(std::string_view key, std::string_view stored) {
  if (!is_intact(key, stored)) return std::nullopt;
  return decompress(stored.substr(digest_size), largest_value);
}

bool is_key(std::string_view text) {
  return text.size() == digest_size && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_older_than(const StoredFile& file, std::optional<int64_t> seconds) {
  return seconds && (now_ns() - file.info.modified_ns) / 1'000'000'000 >= *seconds;
}

Result<std::vector<StoredFile>> stored_files(const std::string& objects) {
  std::vector<StoredFile> files;
  for (size_t section = 0; section < section_names.size(); ++section) {
    const auto shards = path_in_cache(objects, section_names.at(section));
    if (!is_directory(shards)) continue;
    for (const auto& shard : TRY(list_directory(shards))) {
      const auto directory = join_path(shards, shard);
      for (const auto& name : list_directory(directory).value_or(Strings{})) {
        const auto path = join_path(directory, name);
        if (const auto info = link_info(path))
          files.push_back({static_cast<Section>(section), is_key(name) ? name : "", path, *info});
      }
    }
  }
  // File times are coarse, so many are equal. The stable sort then keeps whole objects ahead of phases,
  // histories and notes, so that objects are evicted last.
  std::ranges::stable_sort(files, std::greater{},
                           [](const StoredFile& file) { return file.info.modified_ns; });
  return files;
}

}  // namespace wheelmill::compile
