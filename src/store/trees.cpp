#include "store/trees.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"

namespace wheelmill::store {

TreeUsage usage_of(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  const bool directory = S_ISDIR(status.st_mode);
  TreeUsage usage{static_cast<uint64_t>(status.st_blocks) * 512 /
                      (directory ? 1 : std::max<uint64_t>(status.st_nlink, 1)),
                  // Use a file's older time: jobs can set mtime, and a new hard link updates ctime.
                  directory ? status.st_ctim.tv_sec : std::min(status.st_ctim.tv_sec, status.st_mtim.tv_sec)};
  if (!directory) return usage;
  for (const auto& name : list_directory(path).value_or(Strings{})) {
    const auto part = usage_of(join_path(path, name));
    usage = {usage.bytes + part.bytes, std::max(usage.changed, part.changed)};
  }
  return usage;
}

Result<> copy_tree(const std::string& from, const std::string& to, Copy how) {
  if (is_directory(from)) {
    TRY(make_directories(to));
    for (const auto& name : TRY(list_directory(from)))
      TRY(copy_tree(join_path(from, name), join_path(to, name), how));
    return {};
  }
  if (how == Copy::hard_link && link(from.c_str(), to.c_str()) == 0) return {};
  std::error_code error;
  std::filesystem::copy_file(from, to, std::filesystem::copy_options::overwrite_existing, error);
  if (error) return fail("cannot copy {} to {}: {}", from, to, error.message());
  return {};
}

}  // namespace wheelmill::store
