// The program and its commands. The option parser, the man page and the shell completions are all made from
// this one description.
#pragma once

#include <string_view>

#include "cli/options/command.hpp"

namespace wheelmill::cli {

// The root of the tree of commands. A command may call this from its `run`, but not while it is being built.
const Command& root_command();

std::string_view program_version();

}  // namespace wheelmill::cli
