// The program that stands in for a compiler: it reuses an object, or compiles and stores it.
#pragma once

#include "base/text.hpp"

namespace wheelmill::compile {

// `arguments` follow the word `compile`: the compiler's file, then the whole command line that it was
// called with. Returns the exit status.
int launcher_main(const Strings& arguments);

}  // namespace wheelmill::compile
