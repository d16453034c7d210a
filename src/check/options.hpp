// What the user can set for a check.
#pragma once

#include "base/text.hpp"

namespace wheelmill::wheel {
struct Facts;
}

namespace wheelmill::check {

// Matrix keys, such as "gpu.sm", that are axes of these kinds whatever their names.
struct AxisNames {
  Strings python;
  Strings torch;
  Strings cuda;
  Strings rocm;
  Strings arch;
};

struct Options {
  Strings ignored;  // Ids of rules.
  Strings labels;   // Patterns for the labels of the user's own runners.
  bool labels_are_complete = false;
  AxisNames axes;
  const wheel::Facts* facts = nullptr;  // Null for those that are shipped.
  std::string search_path;              // Where to look for shellcheck and pyflakes. Empty runs neither.
};

}  // namespace wheelmill::check
