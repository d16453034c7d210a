#include "agent/cache_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// A new folder is not held for its first moment.
constexpr int64_t young_seconds = 60;

std::string machine_folder(const std::string& root) {
  utsname names{};
  uname(&names);
  return root + "/machines/" + names.nodename;
}

}  // namespace

std::string CacheFolder::ledger() const { return machine_folder(root) + "/ledger"; }
std::string CacheFolder::jobs() const { return machine_folder(root) + "/jobs"; }
std::string CacheFolder::skeletons() const { return machine_folder(root) + "/skeletons"; }

Result<Fd> hold_folder(const std::string& path) {
  Fd folder = TRY(open_file(path, O_RDONLY | O_DIRECTORY));
  if (flock(folder.get(), LOCK_SH) != 0) return fail_errno("lock", path);
  return folder;
}

void remove_unheld_folders(const std::string& parent) {
  for (const auto& name : list_folder(parent).value_or(Strings{})) {
    const auto path = join_path(parent, name);
    const auto info = link_info(path);
    if (!info || info->modified_ns / 1'000'000'000 + young_seconds > std::time(nullptr)) continue;
    const auto folder = open_file(path, O_RDONLY | O_DIRECTORY);
    if (folder && flock(folder->get(), LOCK_EX | LOCK_NB) == 0) best_effort(remove_tree(path));
  }
}

}  // namespace wheelmill::agent
