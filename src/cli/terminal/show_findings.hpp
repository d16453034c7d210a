// What `plan` and `run` take from `check`.
#pragma once

#include "cli/config/check_settings.hpp"
#include "cli/preparation.hpp"

namespace wheelmill::cli {

// Nothing after it has warned that they cannot be read.
std::optional<CheckSettings> check_settings_of(Preparation& prepared);

// Prints the workflow's findings to standard error, with secrets masked. It leaves out those that `prepare`
// has printed, and starts no other program. Nothing that it finds stops a run.
void show_findings(Preparation& prepared);

}  // namespace wheelmill::cli
