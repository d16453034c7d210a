// The entry point of the launcher, which the hook starts in place of a compiler.
//
// The launcher reuses a cached object, or compiles and stores it. A call that compiles nothing is passed on
// to the real program.
#pragma once

#include "base/text.hpp"

namespace wheelmill::compile {

// `arguments` are the words after `compile`: the path of the compiler, and then the whole command line that
// the compiler was called with. Returns the exit status.
int launcher_main(const Strings& arguments);

}  // namespace wheelmill::compile
