#include "compile/scratch.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "compile/hash.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view scratch_prefix = "wheelmill-phases-";

// A lock on the directory itself would not reach other machines on NFS or Lustre.
std::string scratch_lock(const std::string& path) { return join_path(path, "lock"); }

void remove_abandoned_scratch(const std::string& parent) {
  // A new folder is not held for its first moment.
  constexpr int64_t young_ns = 60'000'000'000;
  for (const auto& name : list_folder(parent).value_or(Strings{})) {
    if (!name.starts_with(scratch_prefix)) continue;
    const auto path = join_path(parent, name);
    const auto info = link_info(path);
    if (!info || info->owner != geteuid() || now_ns() - info->modified_ns < young_ns) continue;
    if (info->kind == FileKind::folder && !FileLock::is_held(scratch_lock(path)))
      best_effort(remove_tree(path));
  }
}

}  // namespace

Result<Scratch> Scratch::create(const std::string& parent) {
  remove_abandoned_scratch(parent);
  auto path = join_path(parent, std::string(scratch_prefix) + random_name());
  if (mkdir(path.c_str(), 0700) != 0) return fail_errno("make a folder in", parent);
  // Where the file system has no locks, the compile goes ahead without one.
  auto lock = FileLock::take(scratch_lock(path));
  return Scratch(std::move(path), lock ? std::optional(std::move(*lock)) : std::nullopt);
}

Scratch::~Scratch() {
  lock_.reset();  // NFS cannot remove a directory that holds an open file.
  if (!path_.empty()) best_effort(remove_tree(path_));
}

Result<> Scratch::check_room() const {
  constexpr uint64_t margin = 4'000'000;
  struct statvfs disk{};
  if (statvfs(path_.c_str(), &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < margin)
    return fail("the disk of {} is full", parent_path(path_));
  return {};
}

}  // namespace wheelmill::compile
