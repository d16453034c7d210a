#include "agent/cache_folder.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <ctime>

#include "agent/privacy.hpp"
#include "base/directory_lock.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// A new folder is not held for its first moment.
constexpr int64_t young_seconds = 60;

std::string mark_of(const std::string& job_folder) { return job_folder + "/left"; }

std::string machine_folder(const std::string& root) {
  utsname names{};
  uname(&names);
  return root + "/machines/" + names.nodename;
}

}  // namespace

std::string CacheFolder::objects() const { return common_folder_of(root) + "/objects"; }
std::string CacheFolder::concurrency() const { return common_folder_of(root) + "/concurrency"; }
std::string CacheFolder::ledger() const { return machine_folder(common_folder_of(root)) + "/ledger"; }
std::string CacheFolder::claims() const { return machine_folder(common_folder_of(root)) + "/claims"; }
std::string CacheFolder::jobs() const { return machine_folder(root) + "/jobs"; }
std::string CacheFolder::skeletons() const { return machine_folder(root) + "/skeletons"; }

Result<> mark_as_left(const std::string& job_folder) { return write_file(mark_of(job_folder), ""); }

Strings left_folders(const std::string& jobs) {
  std::vector<std::pair<int64_t, std::string>> dated;
  for (const auto& name : list_folder(jobs).value_or(Strings{})) {
    const auto path = join_path(jobs, name);
    if (const auto mark = link_info(mark_of(path))) dated.emplace_back(-mark->modified_ns, path);
  }
  std::ranges::sort(dated);
  Strings folders;
  for (auto& [time, path] : dated) folders.push_back(std::move(path));
  return folders;
}

void remove_unheld_folders(const std::string& parent) {
  for (const auto& name : list_folder(parent).value_or(Strings{})) {
    const auto path = join_path(parent, name);
    const auto info = link_info(path);
    if (!info || info->modified_ns / 1'000'000'000 + young_seconds > std::time(nullptr)) continue;
    if (auto lock = DirectoryLock::try_exclusive(path); lock && !link_info(mark_of(path)))
      best_effort(lock->remove_directory());
  }
}

}  // namespace wheelmill::agent
