// `wheelmill release push`: the only command that publishes to GitHub or a package index. It shows the plan
// and asks the user; app/releases/push.hpp does the checks and the uploads.
#pragma once

#include "cli/options/command.hpp"

namespace wheelmill::cli {

Command release_push_command();

}  // namespace wheelmill::cli
