// What `run` shows of `check` before it starts.
#pragma once

#include "cli/preparation.hpp"

namespace wheelmill::cli {

// Prints the workflow's findings to standard error, with secrets masked. It leaves out those that `prepare`
// has printed, and starts no other program. Nothing that it finds stops a run.
void show_findings(Preparation& prepared);

}  // namespace wheelmill::cli
