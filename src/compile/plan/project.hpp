// Finding the project that a compile belongs to. Paths inside it count relative to its root, so that two
// checkouts can share objects.
#pragma once

#include <string>

namespace wheelmill::compile {

struct Project {
  std::string root;  // It always holds the source file.
  // pip, build or uv unpacked it into a directory with a random name, which nobody will look at again.
  bool is_throwaway = false;
};

// `source` may be relative to the working directory.
Project find_project(const std::string& working_directory, const std::string& source);

}  // namespace wheelmill::compile
