// `wheelmill wheel pick`: names the wheel that fits a Python environment.
#pragma once

#include "cli/options/command.hpp"

namespace wheelmill::cli {

Command wheel_pick_command();

}  // namespace wheelmill::cli
