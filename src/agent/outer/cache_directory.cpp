#include "agent/outer/cache_directory.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "agent/outer/privacy.hpp"
#include "base/directory_lock.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// Newer directories are never removed, because a directory is unlocked for a moment after it is created.
constexpr int64_t min_age_seconds = 60;

std::string mark_of(const std::string& job_directory) { return job_directory + "/left"; }

std::string machine_directory(const std::string& root) {
  utsname names{};
  uname(&names);
  return root + "/machines/" + names.nodename;
}

}  // namespace

std::string CacheDirectory::objects() const { return common_directory_of(root) + "/objects"; }
std::string CacheDirectory::concurrency() const { return common_directory_of(root) + "/concurrency"; }
std::string CacheDirectory::ledger() const {
  return machine_directory(common_directory_of(root)) + "/ledger";
}
std::string CacheDirectory::claims() const {
  return machine_directory(common_directory_of(root)) + "/claims";
}
std::string CacheDirectory::jobs() const { return machine_directory(root) + "/jobs"; }
std::string CacheDirectory::skeletons() const { return machine_directory(root) + "/skeletons"; }

std::string jobs_in_scratch(const std::string& scratch) {
  return fmt::format("{}/wheelmill-{}", scratch, getuid());
}

Result<> mark_as_kept(const std::string& job_directory) { return write_file(mark_of(job_directory), ""); }

Strings kept_directories(const std::string& jobs) {
  std::vector<std::pair<int64_t, std::string>> dated;
  for (const auto& name : list_directory(jobs).value_or(Strings{})) {
    const auto path = join_path(jobs, name);
    if (const auto mark = link_info(mark_of(path))) dated.emplace_back(-mark->modified_ns, path);
  }
  std::ranges::sort(dated);
  Strings directories;
  for (auto& [time, path] : dated) directories.push_back(std::move(path));
  return directories;
}

void remove_unheld_directories(const std::string& parent) {
  for (const auto& name : list_directory(parent).value_or(Strings{})) {
    const auto path = join_path(parent, name);
    const auto info = link_info(path);
    if (!info || info->modified_ns / 1'000'000'000 + min_age_seconds > std::time(nullptr)) continue;
    if (auto lock = DirectoryLock::try_exclusive(path); lock && !link_info(mark_of(path)))
      best_effort(lock->remove_directory());
  }
}

}  // namespace wheelmill::agent
