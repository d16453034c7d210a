#include "agent/isolation/skeleton.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "agent/isolation/toolchains.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// Returns a value that changes when the system's directories have probably changed. A missed change does
// little harm: a directory that is not in the skeleton is still visible, but read-only.
std::string system_stamp() {
  int64_t newest = 0;
  for (const char* path :
       {"/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local", "/opt", "/usr/local"}) {
    newest = std::max(newest, file_info(path).value_or(FileInfo{}).modified_ns);
  }
  return std::to_string(newest);
}

Result<> copy_directories(const std::string& directory, const std::string& into, const Strings& left_out) {
  const auto info = link_info(directory);
  if (!info || info->kind != FileKind::directory) return {};
  if (mkdir((into + directory).c_str(), info->mode | 0700) != 0)
    return fail_errno("make the directory", into + directory);
  if (std::ranges::count(left_out, directory) > 0) return {};
  const auto names = list_directory(directory);
  // A directory that the user cannot read, such as apt's `partial`, appears empty and owned by the user.
  if (!names) os::make_opaque(into + directory);
  for (const auto& name : names.value_or(Strings{}))
    TRY(copy_directories(join_path(directory, name), into, left_out));
  return {};
}

}  // namespace

Result<Skeleton> hold_skeleton(const CacheDirectory& cache) {
  const auto parent = cache.skeletons();
  const auto path = join_path(parent, system_stamp());
  TRY(make_directories(parent));
  // Without this lock, two jobs could both build the skeleton, and only one could rename its copy.
  const auto turn = DirectoryLock::exclusive(parent);
  if (!is_directory(path)) {
    remove_unheld_directories(parent);
    auto left_out = os::mount_points();
    std::erase_if(left_out, [](const auto& point) { return parent_path(point) == "/"; });
    left_out.insert(left_out.end(), {"/var/tmp", "/var/home", real_path(cache.root).value_or(cache.root)});

    const auto draft = TRY(TemporaryDirectory::create(parent));
    for (const auto directory : system_directories)
      TRY(copy_directories(std::string(directory), draft.path(), left_out));
    TRY(rename_path(draft.path(), path));
  }
  return Skeleton{path, TRY(DirectoryLock::shared(path))};
}

}  // namespace wheelmill::agent
