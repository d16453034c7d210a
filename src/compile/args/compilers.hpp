// Recognising a program as a compiler, and reading its command line.
#pragma once

#include <string>

#include "compile/args/call.hpp"
#include "compile/hook/names.h"

namespace wheelmill::compile {

// Which compiler the program is. None for a script or another cache: those end up calling the real compiler,
// and that call is the one to share and count.
CompilerFamily identify_program(const std::string& program);

// `words` are the arguments after the compiler's name.
Call parse_compiler_call(CompilerFamily family, const Strings& words);

}  // namespace wheelmill::compile
