#include "agent/isolation/skeleton.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "agent/isolation/toolchains.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// Changes when the system's folders are likely to have. A folder that the skeleton lacks is still visible,
// only not writable.
std::string system_stamp() {
  int64_t newest = 0;
  for (const char* path :
       {"/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local", "/opt", "/usr/local"}) {
    newest = std::max(newest, file_info(path).value_or(FileInfo{}).modified_ns);
  }
  return std::to_string(newest);
}

Result<> copy_folders(const std::string& folder, const std::string& into, const Strings& left_out) {
  const auto info = link_info(folder);
  if (!info || info->kind != FileKind::folder) return {};
  if (mkdir((into + folder).c_str(), info->mode | 0700) != 0)
    return fail_errno("make the folder", into + folder);
  if (std::ranges::count(left_out, folder) > 0) return {};
  const auto names = list_folder(folder);
  // What the user may not read shows as an empty folder of the user's, such as apt's `partial`.
  if (!names) os::make_opaque(into + folder);
  for (const auto& name : names.value_or(Strings{}))
    TRY(copy_folders(join_path(folder, name), into, left_out));
  return {};
}

}  // namespace

Result<Skeleton> hold_skeleton(const CacheFolder& cache) {
  const auto parent = cache.skeletons();
  const auto path = join_path(parent, system_stamp());
  TRY(make_folders(parent));
  // Without locks, two jobs may both build the skeleton, and only one can rename its copy.
  const auto turn = DirectoryLock::exclusive(parent);
  if (!is_folder(path)) {
    remove_unheld_folders(parent);
    auto left_out = os::mount_points();
    std::erase_if(left_out, [](const auto& point) { return parent_path(point) == "/"; });
    left_out.insert(left_out.end(), {"/var/tmp", "/var/home", real_path(cache.root).value_or(cache.root)});

    const auto draft = TRY(TemporaryFolder::create(parent));
    for (const auto folder : system_folders) TRY(copy_folders(std::string(folder), draft.path(), left_out));
    TRY(rename_path(draft.path(), path));
  }
  return Skeleton{path, TRY(DirectoryLock::shared(path))};
}

}  // namespace wheelmill::agent
