// `wheelmill release push`: the one command that publishes.
#pragma once

#include "cli/options/command.hpp"

namespace wheelmill::cli {

Command release_push_command();

}  // namespace wheelmill::cli
