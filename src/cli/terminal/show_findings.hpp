// Shows the findings of `check` before a run starts, so that the user learns of a mistake before a long build
// reaches it.
#pragma once

#include "app/config/check_settings.hpp"
#include "app/prepare/preparation.hpp"

namespace wheelmill::cli {

// If the settings cannot be read, this prints a warning and returns nullopt.
std::optional<app::CheckSettings> check_settings_of(app::Preparation& prepared);

// Prints the workflow's findings to standard error, with secrets masked. It omits the findings that `prepare`
// has printed, and does not start other programs such as shellcheck. No finding stops a run.
void show_findings(app::Preparation& prepared);

}  // namespace wheelmill::cli
