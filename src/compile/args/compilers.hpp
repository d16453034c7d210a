// Decides whether a program is a compiler, and parses its command line.
//
// The hook goes only by file names. The launcher also looks at the file, because a wrapper can have a
// compiler's name.
#pragma once

#include <string>

#include "compile/args/call.hpp"
#include "compile/hook/names.h"

namespace wheelmill::compile {

// Returns which compiler the program is. A script or another compiler cache gives `family_none`. Such a
// wrapper calls the real compiler in the end, and that call is the one to cache and log.
CompilerFamily identify_program(const std::string& program);

// `words` are the arguments after the compiler's name. The result has the words of any response files in
// their place.
Call parse_compiler_call(CompilerFamily family, const Strings& words);

}  // namespace wheelmill::compile
