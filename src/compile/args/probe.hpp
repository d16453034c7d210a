// Recognises the test compiles that CMake, meson and autoconf run while they configure a project.
//
// A probe compiles faster than its cache key can be made, and it is no part of what the user builds. So it is
// neither cached nor logged.
#pragma once

#include <string>

#include "compile/args/call.hpp"

namespace wheelmill::compile {

enum class Probe {
  none,
  // The build system wrote the source, and it can include only the compiler's and the system's headers.
  light,
  // The probe has a source or include directories of the project's choice, so it may need much memory.
  may_be_heavy,
};

// `directory` is the working directory, and `variables` is the compiler's environment.
Probe recognise_probe(const Call& call, const std::string& directory, const StringMap& variables);

}  // namespace wheelmill::compile
