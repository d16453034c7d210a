// Reads the files that hold arguments: --env-file, --secret-file, --var-file, --input-file and, with --act,
// act's own files.
//
// The .actrc in the current directory comes with the repository, so it is no more trusted than the workflow.
// It cannot read the user's environment variables or files outside that directory, and it cannot choose the
// host back end or a GPU.
#pragma once

#include "app/prepare/arguments.hpp"

namespace wheelmill::app {

// Returns the arguments with the files' values added. Flags take priority over files. Each line that is
// ignored adds to `warnings`.
Result<Arguments> with_argument_files(Arguments arguments, std::vector<Error>& warnings);

}  // namespace wheelmill::app
