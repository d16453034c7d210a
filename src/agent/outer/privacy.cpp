#include "agent/outer/privacy.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "agent/outer/cache_directory.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

constexpr uint32_t shared_bits = S_ISGID | S_IWGRP;

std::string user_directory_name() { return fmt::format("user-{}", geteuid()); }

void make_private(const std::string& directory) {
  best_effort(make_directories(directory, 0700));
  close_to_others(directory);
}

// Clears the inherited setgid bit, because a sandbox's overlay cannot use directories of another group.
std::string make_user_directory(const std::string& shared) {
  auto directory = join_path(shared, user_directory_name());
  best_effort(make_directories(directory, 0700));
  if (is_own_directory(directory) && file_info(directory).value_or(FileInfo{}).mode != 0700)
    chmod(directory.c_str(), 0700);
  return directory;
}

// Makes the directory private. Returns false if its mode must not be changed: it belongs to another user,
// contains the user's home, or is public like /tmp.
bool close_top_directory(const std::string& directory) {
  best_effort(make_directories(directory, 0700));
  const bool is_public = (file_info(directory).value_or(FileInfo{}).mode & S_ISVTX) != 0;
  const auto home = real_path(environment_value("HOME")).value_or("");
  if (!is_own_directory(directory) || is_public || is_within(home, real_path(directory).value_or("/")))
    return false;
  close_to_others(directory);
  return true;
}

// On clusters, a directory often inherits the setgid bit from its parent and group write access from the
// umask. If it holds only one user's files in the private layout, it was not meant to be shared.
void close_if_shared_by_accident(const std::string& directory) {
  if (!is_shared_cache(directory) ||
      (file_info(parent_path(directory)).value_or(FileInfo{}).mode & S_ISGID) == 0)
    return;
  const auto names = list_directory(directory).value_or(Strings{});
  const auto is_stored_part = [](const std::string& name) {
    return name == "runs" || name == "objects" || name == "machines";
  };
  const auto shows_sharing = [&](const std::string& name) {
    return name.starts_with("user-") ||
           link_info(join_path(directory, name)).value_or(FileInfo{}).owner != geteuid();
  };
  if (std::ranges::any_of(names, is_stored_part) && std::ranges::none_of(names, shows_sharing))
    close_to_others(directory);
}

// A part needs its own protection if the top directory is open, or if the part is a symbolic link out of it.
void secure_part(const std::string& part, bool top_is_closed) {
  if (!top_is_closed || read_link(part)) make_private(part);
}

Strings private_parts(const CacheDirectory& cache) {
  return {cache.downloads(), cache.tools(), cache.actions(), cache.action_caches(), cache.footprints()};
}

// Uses a default ACL to share new files, because the umask of jobs and builds must not change.
void open_to_group(const std::string& directory) {
  constexpr uint32_t mode = S_ISGID | 0770;
  best_effort(make_directories(directory, 0770));
  if (!is_own_directory(directory)) return;
  if (file_info(directory).value_or(FileInfo{}).mode != mode) chmod(directory.c_str(), mode);
  os::share_new_files_with_group(directory);
}

}  // namespace

bool is_own_directory(const std::string& path) {
  const auto info = file_info(path);
  return info && info->kind == FileKind::directory && info->owner == geteuid();
}

bool is_shared_cache(const std::string& directory) {
  return (file_info(directory).value_or(FileInfo{}).mode & shared_bits) == shared_bits;
}

std::string common_directory_of(const std::string& own_directory) {
  const auto parent = parent_path(own_directory);
  return file_name(own_directory) == user_directory_name() && is_shared_cache(parent) ? parent
                                                                                      : own_directory;
}

void close_to_others(const std::string& directory) {
  const auto mode = file_info(directory).value_or(FileInfo{}).mode;
  if ((mode & 077) != 0 && is_own_directory(directory)) chmod(directory.c_str(), mode & ~077U);
}

std::string secure_cache_directory(const std::string& directory) {
  auto top = common_directory_of(directory);
  close_if_shared_by_accident(top);
  if (!is_shared_cache(top)) {
    const bool closed = close_top_directory(top);
    const CacheDirectory cache{top};
    for (const auto& part : private_parts(cache)) secure_part(part, closed);
    for (const auto& part : {cache.objects(), cache.concurrency(), top + "/machines"}) {
      if (closed && !read_link(part)) continue;
      if (!is_shared_cache(part)) make_private(part);
    }
    return top;
  }

  // These parts exist if the directory was used before it was shared.
  for (const auto& part : private_parts({top})) close_to_others(part);
  const CacheDirectory cache{make_user_directory(top)};
  for (const auto& part : {cache.objects(), cache.concurrency(), top + "/machines",
                           parent_path(cache.ledger()), cache.ledger(), cache.claims()})
    open_to_group(part);
  // `programs` holds the agents that the SSH back end has uploaded.
  if (is_directory(top + "/programs")) open_to_group(top + "/programs");
  return cache.root;
}

std::string secure_state_directory(const std::string& directory, const std::string& part) {
  auto path = join_path(directory, part);
  close_if_shared_by_accident(directory);
  if (!is_shared_cache(directory)) {
    secure_part(path, close_top_directory(directory));
    close_to_others(path);
    return path;
  }
  // Files that this user stored before the directory was shared stay in place, because the history records
  // their paths.
  if (is_own_directory(path)) {
    close_to_others(path);
    return path;
  }
  return join_path(make_user_directory(directory), part);
}

}  // namespace wheelmill::agent
