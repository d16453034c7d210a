// Adds the compile cache to a call of the user's own docker or podman: under `wheelmill exec`, the GitHub
// Action or --allow-docker. Nothing is refused here. A call that is not understood runs unchanged.
#pragma once

#include "base/process.hpp"

namespace wheelmill::agent {

// `call.program` must be set. `machine_paths` maps the cache's directories to the paths at which the engine
// sees them, if those differ.
Command with_compile_cache(Command call, const StringMap& machine_paths = {});

}  // namespace wheelmill::agent
