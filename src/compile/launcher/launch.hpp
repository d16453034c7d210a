// One call that compiles source files, from its admission to its record.
#pragma once

#include "base/process.hpp"
#include "compile/args/call.hpp"
#include "compile/launcher/context.hpp"

namespace wheelmill::compile {

enum class Driver { gcc, nvcc };

// Returns the exit status. `call` is the compiler's arguments, and has a source.
int launch(const LaunchContext& context, Driver driver, const Command& compiler, const Call& call);

// Prints one of the launcher's own errors, and returns the exit status for it.
int report(const Error& error);

}  // namespace wheelmill::compile
