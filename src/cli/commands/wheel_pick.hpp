// `wheelmill wheel pick`: prints the wheel that fits a Python environment. pip cannot choose it, because
// wheel tags do not include the torch or CUDA version.
#pragma once

#include "cli/options/command.hpp"

namespace wheelmill::cli {

Command wheel_pick_command();

}  // namespace wheelmill::cli
