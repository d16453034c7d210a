#include "compile/launcher/scratch.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view scratch_prefix = "wheelmill-phases-";

void remove_abandoned_scratch(const std::string& parent) {
  // A directory is unlocked for a moment after it is made, so new ones are left alone.
  constexpr int64_t min_age_ns = 60'000'000'000;
  for (const auto& name : list_directory(parent).value_or(Strings{})) {
    if (!name.starts_with(scratch_prefix)) continue;
    const auto path = join_path(parent, name);
    const auto info = link_info(path);
    if (!info || info->owner != geteuid() || now_ns() - info->modified_ns < min_age_ns) continue;
    if (info->kind != FileKind::directory) continue;
    if (auto lock = DirectoryLock::try_exclusive(path)) best_effort(lock->remove_directory());
  }
}

}  // namespace

Result<Scratch> Scratch::create(const std::string& parent) {
  remove_abandoned_scratch(parent);
  auto path = join_path(parent, std::string(scratch_prefix) + random_name());
  if (mkdir(path.c_str(), 0700) != 0) return fail_errno("make a directory in", parent);
  auto lock = DirectoryLock::exclusive(path);
  if (lock) return Scratch(std::move(path), std::move(*lock));
  best_effort(remove_tree(path));
  return std::unexpected(lock.error());
}

Scratch::~Scratch() {
  if (lock_.is_held()) best_effort(lock_.remove_directory());
}

Result<> Scratch::check_free_space() const {
  constexpr uint64_t margin = 4'000'000;
  struct statvfs disk{};
  if (statvfs(path_.c_str(), &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < margin)
    return fail("the disk that holds {} is full", parent_path(path_));
  return {};
}

}  // namespace wheelmill::compile
