// Brings in the files that stand for arguments: those of --env-file and its like, and with --act, act's own.
//
// The .actrc of the current directory comes with the repository, as the workflow does. So it gets nothing
// from the user's variables or from files outside that directory, and chooses neither the host back end nor a
// GPU.
#pragma once

#include "app/prepare/arguments.hpp"

namespace wheelmill::app {

// The files' values come before those of the flags, which win. `warnings` tell of what was not followed.
Result<Arguments> with_argument_files(Arguments arguments, std::vector<Error>& warnings);

}  // namespace wheelmill::app
