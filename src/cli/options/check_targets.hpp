// Finds the files that `check` is to look at, and the repository of each.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::cli {

struct CheckTarget {
  std::string path;  // Absolute.
  std::string name;  // As findings show it.
  std::string root;  // Empty when it is in no repository.
};

// A repository stands for its workflows and actions, and any other directory for the YAML files in it. No
// path means the repository around `here`. Each file comes once.
Result<std::vector<CheckTarget>> find_check_targets(const Strings& paths, const std::string& here);

}  // namespace wheelmill::cli
