// Finds a project's Python packages and the kinds of native sources that it has. It searches the directory
// tree, because setup.py usually computes these lists.
#pragma once

#include "base/text.hpp"

namespace wheelmill::scaffold {

struct Layout {
  // The package directory named after the project, or else all packages that seem to be shipped.
  Strings packages;
  bool has_cuda = false;
  bool has_python_module = false;  // A source file defines a Python module, and not only operators.
};

Layout read_layout(const std::string& directory, const std::string& project);

}  // namespace wheelmill::scaffold
