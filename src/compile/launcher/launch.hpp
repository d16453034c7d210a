// Handles one compiler call that has source files.
//
// The launcher makes a plan and finds the key, and then reuses a cached object or compiles and stores
// one. If any of that fails, it runs the call unchanged, so the cache never breaks a build. Finally it logs a
// Record.
#pragma once

#include "base/process.hpp"
#include "compile/args/call.hpp"
#include "compile/launcher/context.hpp"

namespace wheelmill::compile {

enum class Driver { gcc, nvcc };

// Returns the exit status. `call` is the parsed form of the compiler's arguments, and must have a source
// file.
int launch(const LaunchContext& context, Driver driver, const Command& compiler, const Call& call);

// Prints one of the launcher's own errors, and returns the exit status for it.
int report(const Error& error);

}  // namespace wheelmill::compile
