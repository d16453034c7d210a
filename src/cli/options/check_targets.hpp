// Turns the paths given to `check` into a list of files. Each file gets its own repository, because the paths
// may be in different repositories with different settings.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::cli {

struct CheckTarget {
  std::string path;  // Absolute.
  std::string name;  // The name that findings show.
  std::string root;  // Empty if the file is not in a repository.
};

// A repository expands to its workflows and actions, and any other directory to its YAML files. If `paths` is
// empty, the repository that contains `here` is used. No file is listed twice.
Result<std::vector<CheckTarget>> find_check_targets(const Strings& paths, const std::string& here);

}  // namespace wheelmill::cli
