// What `plan` and `run` take from `check`.
#pragma once

#include "app/config/check_settings.hpp"
#include "app/prepare/preparation.hpp"

namespace wheelmill::cli {

// Nothing after it has warned that they cannot be read.
std::optional<app::CheckSettings> check_settings_of(app::Preparation& prepared);

// Prints the workflow's findings to standard error, with secrets masked. It leaves out those that `prepare`
// has printed, and starts no other program. Nothing that it finds stops a run.
void show_findings(app::Preparation& prepared);

}  // namespace wheelmill::cli
