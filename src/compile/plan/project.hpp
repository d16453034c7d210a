// Finds the project that a compile belongs to. The cache key has paths relative to the project's root, so
// that two checkouts can share objects.
#pragma once

#include <string>

namespace wheelmill::compile {

struct Project {
  std::string root;  // The source file is always inside this directory.
  // pip, build or uv unpacked the project into a directory with a random name, which nobody will look at
  // again.
  bool is_throwaway = false;
};

// Whether the directory has a setup.py, a pyproject.toml or a .git.
bool has_project_marker(const std::string& directory);

// `source` may be relative to the working directory.
Project find_project(const std::string& working_directory, const std::string& source);

}  // namespace wheelmill::compile
