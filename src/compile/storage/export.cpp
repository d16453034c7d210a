#include "compile/storage/export.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "compile/storage/cache_files.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view export_start = "wheelmill cache ";
constexpr std::string_view export_version = "1";

void count_file(CacheStats& total, Section section, uint64_t bytes) {
  if (section == Section::entries) ++total.entries;
  total.bytes += bytes;
}

Result<CacheStats> write_export(const std::vector<StoredFile>& files, int out, uint64_t max_bytes,
                                std::optional<int64_t> max_age_seconds) {
  CacheStats total;
  TRY(write_all(out, fmt::format("{}{}\n", export_start, export_version)));
  for (const auto& file : files) {
    if (file.key.empty()) continue;
    if (is_older_than(file, max_age_seconds) || total.bytes + file.info.size > max_bytes) break;
    const auto bytes = read_file(file.path).value_or("");
    if (!is_intact(file.key, bytes)) continue;
    TRY(write_all(out, fmt::format("{} {} {} {}\n", section_names.at(static_cast<size_t>(file.section)),
                                   file.key, bytes.size(), file.info.modified_ns / 1'000'000'000)));
    TRY(write_all(out, bytes));
    count_file(total, file.section, bytes.size());
  }
  TRY(write_all(out, "end\n"));
  return total;
}

// Reads an export in blocks. It never allocates much more than the file holds, even if the file claims a huge
// size.
class ExportReader {
 public:
  explicit ExportReader(Fd file) : file_(std::move(file)) {}

  Result<std::string> line() {
    constexpr size_t longest = 200;
    TRY(fill(longest));
    const size_t end = buffer_.find('\n');
    if (end > longest) return std::string();
    return TRY(bytes(end + 1)).substr(0, end);
  }

  // Returns fewer bytes at the end of the file.
  Result<std::string> bytes(size_t count) {
    TRY(fill(count));
    auto taken = buffer_.substr(0, count);
    buffer_.erase(0, count);
    return taken;
  }

 private:
  Result<> fill(size_t count) {
    std::array<char, 1 << 16> block;
    while (buffer_.size() < count) {
      const size_t size = TRY(read_some(file_.get(), block));
      if (size == 0) break;
      buffer_.append(block.data(), size);
    }
    return {};
  }

  Fd file_;
  std::string buffer_;
};

}  // namespace

Result<CacheStats> export_cache(const std::string& objects, const std::string& path, uint64_t max_bytes,
                                std::optional<int64_t> max_age_seconds) {
  if (const auto info = file_info(path); info && info->kind != FileKind::file)
    return fail("cannot export to {}, which is not an ordinary file", path);
  if (const auto old = open_file(path, O_RDONLY)) {
    std::array<char, export_start.size()> start{};
    const size_t count = TRY(read_some(old->get(), start));
    if (count > 0 && std::string_view(start.data(), count) != export_start)
      return fail("{} already exists, and is not a cache export", path)
          .help("remove it, or choose another name");
  }
  const auto files = TRY(stored_files(objects));
  if (path.contains('/')) TRY(make_directories(parent_path(path)));
  const auto temporary = fmt::format("{}.{}.tmp", path, random_name());
  const Fd out = TRY(open_file(temporary, O_WRONLY | O_CREAT | O_EXCL));
  auto total = write_export(files, out.get(), max_bytes, max_age_seconds);
  if (total && fsync(out.get()) != 0) total = fail_errno("write", "the file");
  if (total && rename(temporary.c_str(), path.c_str()) != 0) total = fail_errno("make", "the file");
  if (total) return total;
  unlink(temporary.c_str());
  return fail("cannot export to {}: {}", path, total.error().message)
      .help("nothing was changed; --max-size and --max-age make the file smaller");
}

Result<CacheStats> import_cache(const std::string& objects, const std::string& path) {
  if (is_directory(path)) return fail("{} is a directory: expected a file that `cache export` wrote", path);
  ExportReader reader(TRY(open_file(path, O_RDONLY)));
  const auto first = TRY(reader.line());
  if (!first.starts_with(export_start)) return fail("{} is not a file that `cache export` wrote", path);
  if (first.substr(export_start.size()) != export_version)
    return fail("{} has a format that this version of wheelmill does not support", path)
        .help("upgrade wheelmill");

  CacheStats added;
  for (uint64_t index = 1;; ++index) {
    const auto line = TRY(reader.line());
    if (line == "end") return added;
    const auto damaged = [&] {
      return fail("{} is damaged or truncated at item {}", path, index)
          .help("the earlier items were imported, including {}", count_of(added.entries, "new object"));
    };
    const auto words = split_words(line);
    if (words.size() != 4) return damaged();
    const auto* const name = std::ranges::find(section_names, words[0]);
    const std::string key(words[1]);
    const auto size = parse_integer(words[2]).value_or(-1);
    const auto last_use = parse_integer(words[3]).value_or(-1);
    if (name == section_names.end() || !is_key(key) || size < 0 || last_use < 0) return damaged();
    const auto bytes = TRY(reader.bytes(size));
    if (!is_intact(key, bytes)) return damaged();

    const auto section = static_cast<Section>(name - section_names.begin());
    const auto target = stored_path(objects, section, key);
    if (is_intact(key, read_file(target).value_or(""))) continue;
    TRY(make_directories(parent_path(target)));
    TRY(write_file_atomically(target, bytes));
    // The time of last use is restored. So a file that no job uses still expires, however often it is
    // exported and imported.
    const timespec used{std::min<time_t>(last_use, std::time(nullptr)), 0};
    utimensat(AT_FDCWD, target.c_str(), std::array{used, used}.data(), 0);
    count_file(added, section, bytes.size());
  }
}

}  // namespace wheelmill::compile
