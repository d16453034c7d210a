// Finds a project's Python package and the kinds of its native sources.
#pragma once

#include "base/text.hpp"

namespace wheelmill::scaffold {

struct Layout {
  Strings
      packages;  // Directories: the one that is named as the project is, or else all that seem to be shipped.
  bool has_cuda = false;
  bool has_python_module = false;  // A source defines one, and not only operators.
  bool includes_torch_h = false;
  bool kernels_may_use_python = false;  // A CUDA file or a header speaks of Python's or pybind11's names.
};

Layout read_layout(const std::string& directory, const std::string& project);

}  // namespace wheelmill::scaffold
