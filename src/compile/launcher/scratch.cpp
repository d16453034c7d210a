#include "compile/launcher/scratch.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view scratch_prefix = "wheelmill-phases-";

bool has_less_free_space(const std::string& path, uint64_t bytes) {
  struct statvfs disk{};
  return statvfs(path.c_str(), &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < bytes;
}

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

bool is_short_of_space(const std::string& parent, int cpus) {
  constexpr uint64_t reserve = 2'000'000'000;
  if (!has_less_free_space(parent, reserve)) return false;
  return std::ranges::count_if(list_directory(parent).value_or(Strings{}), [&](const std::string& name) {
           return name.starts_with(scratch_prefix) &&
                  DirectoryLock::is_held_exclusively(join_path(parent, name));
         }) >= cpus;
}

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
  if (has_less_free_space(path_, margin)) return fail("the disk that holds {} is full", parent_path(path_));
  return {};
}

}  // namespace wheelmill::compile
