// Finds the build directory of a compile, if its name differs between cells: it is named after the Python, or
// at random. path_names.hpp replaces that name, so that it does not cost a cache hit.
#pragma once

#include <optional>
#include <string>

namespace wheelmill::compile {

struct BuildDirectory {
  std::string path;
  std::string fixed_name;     // Replaces the last part of `path`. It is the same in every cell.
  bool is_temporary = false;  // The build removes the directory when it ends.
  // CMake's top source directory. It is set only if the source file is inside the build directory, because
  // the file's path then does not lead to the project.
  std::string configured_from;
};

// The paths must be absolute and normalized. A directory that holds the project itself is not a build
// directory, whatever its name is.
std::optional<BuildDirectory> find_build_directory(const std::string& working_directory,
                                                   const std::string& source, const std::string& output);

}  // namespace wheelmill::compile
