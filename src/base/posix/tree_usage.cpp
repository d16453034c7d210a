#include "base/tree_usage.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill {

TreeUsage usage_of(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  const bool directory = S_ISDIR(status.st_mode);
  const auto times = os::times_of(status);
  TreeUsage usage{static_cast<uint64_t>(status.st_blocks) * 512 /
                      (directory ? 1 : std::max<uint64_t>(status.st_nlink, 1)),
                  // Use a file's older time: jobs can set mtime, and a new hard link updates ctime.
                  directory ? times.changed.tv_sec : std::min(times.changed.tv_sec, times.modified.tv_sec)};
  if (!directory) return usage;
  for (const auto& name : list_directory(path).value_or(Strings{})) {
    const auto part = usage_of(join_path(path, name));
    usage = {usage.bytes + part.bytes, std::max(usage.changed, part.changed)};
  }
  return usage;
}

}  // namespace wheelmill
