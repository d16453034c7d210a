// The user's settings for `check`. They are plain data, so that the rules do not depend on the command line
// or the configuration files.
#pragma once

#include "base/text.hpp"

namespace wheelmill::wheel {
struct Facts;
}

namespace wheelmill::check {

// The matrix keys, such as "gpu.sm", that the user configured for each kind of axis. They replace the usual
// names.
struct AxisNames {
  Strings python;
  Strings torch;
  Strings cuda;
  Strings rocm;
  Strings arch;
};

struct Options {
  Strings ignored;  // The ids of the rules to skip.
  Strings labels;   // Patterns for the runner labels of the user's own runners.
  bool labels_are_complete = false;
  AxisNames axes;
  const wheel::Facts* facts = nullptr;  // Null selects the built-in torch and CUDA tables.
  std::string search_path;  // The PATH to search for shellcheck and pyflakes. If empty, neither runs.
};

}  // namespace wheelmill::check
