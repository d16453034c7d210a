#include "wheel/packaging/package.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "base/files.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

constexpr uint64_t max_metadata_size = 16'000'000;
constexpr uint64_t max_record_size = 64'000'000;
constexpr uint64_t min_background_hash = 4'000'000;
// Each thread may hold a library's symbol tables, so this limits memory use. More threads would gain little,
// because one library is usually most of a large wheel.
constexpr size_t max_scan_threads = 4;

Result<std::string> read_dist_info_file(const Package& package, std::string_view name, uint64_t limit) {
  const auto path = join_path(package.dist_info, name);
  const auto* member = zip::find_member(package.zip, path);
  if (member == nullptr) return fail("it has no {}", path);
  return zip::read_member(package.zip, *member, limit);
}

Result<std::optional<Binary>> scan_member(const zip::Zip& zip, const zip::Member& member,
                                          const ScanOptions& options, std::string& hash) {
  Digest digest(options.algorithm ? options.algorithm(member) : Algorithm::none);
  std::optional<BackgroundDigest> background;
  if (options.algorithm && member.size > zip.size / 2 && member.size > min_background_hash)
    background.emplace(digest);
  zip::Reader reader(zip.file.get(), TRY(zip::locate(zip, member)), options.stop,
                     [&](std::string_view bytes) {
                       if (background) return background->add(bytes);
                       digest.add(bytes);
                     });
  auto binary = options.binaries ? TRY(read_binary(reader, member.name, options.gpu_code)) : std::nullopt;
  if (options.algorithm && !(binary && options.gpu_code)) TRY(reader.finish());
  background.reset();
  hash = digest.text();
  return binary;
}

}  // namespace

Result<Fd> open_wheel_file(const std::string& path) {
  // Opening a named pipe would block forever.
  if (file_info(path) && !is_file(path)) return fail("{} is not a file", path);
  return open_file(path, O_RDONLY);
}

Result<Package> read_package(Fd file) {
  Package package{TRY(zip::read_zip(std::move(file)))};
  std::set<std::string> directories;
  for (const auto& member : package.zip.members) {
    const auto top = std::string_view(member.name).substr(0, member.name.find('/'));
    if (top.ends_with(".dist-info") && top != member.name) directories.emplace(top);
  }
  if (directories.empty()) return fail("it has no .dist-info directory");
  if (directories.size() > 1) {
    return fail("it has several .dist-info directories: {}",
                some_of({directories.begin(), directories.end()}));
  }
  package.dist_info = *directories.begin();
  package.metadata = TRY(read_dist_info_file(package, "METADATA", max_metadata_size));
  package.wheel = TRY(read_dist_info_file(package, "WHEEL", max_metadata_size));
  return package;
}

Result<Package> open_package(const std::string& path) {
  auto package = read_package(TRY(open_wheel_file(path)));
  if (!package) return fail("{} is not a valid wheel: {}", path, harmless(package.error().message));
  return package;
}

Result<std::vector<RecordRow>> read_record(const Package& package) {
  auto rows = parse_record(TRY(read_dist_info_file(package, "RECORD", max_record_size)));
  if (!rows) return fail("RECORD is malformed: {}", rows.error().message);
  return rows;
}

bool is_record_file(const Package& package, std::string_view name) {
  return take_prefix(name, package.dist_info) &&
         (name == "/RECORD" || name == "/RECORD.jws" || name == "/RECORD.p7s");
}

Result<Contents> scan(const Package& package, const ScanOptions& options) {
  const auto& members = package.zip.members;
  std::vector<size_t> queue;
  for (size_t i = 0; i < members.size(); ++i) {
    if (!members[i].is_directory() && (!options.wanted || options.wanted(members[i]))) queue.push_back(i);
  }
  // Start with the largest members, so that the threads finish at about the same time.
  std::ranges::sort(queue, std::greater(), [&](size_t i) { return std::pair(members[i].size, i); });

  Contents contents{.hashes = Strings(members.size())};
  std::mutex mutex;
  // Keyed by queue position, so that every run reports the same error.
  std::map<size_t, Error> failures;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t place = next++; place < queue.size(); place = next++) {
      const auto& member = members[queue[place]];
      auto binary = scan_member(package.zip, member, options, contents.hashes[queue[place]]);
      if (binary && !*binary) continue;
      const std::scoped_lock lock(mutex);
      if (binary) {
        contents.binaries.push_back(**std::move(binary));
      } else {
        failures[place] = fail("cannot read {}: {}", harmless(member.name), binary.error().message).error();
        next = queue.size();
      }
    }
  };
  {
    const auto threads =
        std::min<size_t>({std::thread::hardware_concurrency(), max_scan_threads, queue.size()});
    std::vector<std::jthread> others;
    for (size_t i = 1; i < threads; ++i) others.emplace_back(work);
    work();
  }
  if (options.stop.stop_requested()) return fail("stopped");
  if (!failures.empty()) return Failure(failures.begin()->second);
  std::ranges::sort(contents.binaries, {}, &Binary::path);
  return contents;
}

}  // namespace wheelmill::wheel
