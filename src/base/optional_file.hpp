// Looks for an optional file, such as a configuration file.
//
// `file_info` gives the same answer for a missing file and for a file in a directory that the user may not
// enter. Only the first case means "use the defaults". In the second, the user's settings would be silently
// ignored.
#pragma once

#include <cerrno>

#include "base/files.hpp"

namespace wheelmill {

// Returns false only if the file does not exist. An inaccessible directory or a broken link in the path is an
// error.
inline Result<bool> optional_file_exists(const std::string& path) {
  errno = 0;
  if (file_info(path)) return true;
  if (errno != 0 && errno != ENOENT && errno != ENOTDIR)
    return fail_errno("read", path).help("check the permissions of the directories above it");
  for (auto part = path; parent_path(part) != part && !file_info(part); part = parent_path(part)) {
    if (link_info(part))
      return fail("cannot read {}: the link {} is broken", path, part).help("fix the link, or remove it");
  }
  return false;
}

}  // namespace wheelmill
