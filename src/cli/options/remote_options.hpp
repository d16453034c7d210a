// The options that choose a remote store, and the workers of --compile-on.
#pragma once

#include <vector>

#include "cli/options/command.hpp"
#include "remote/policy.hpp"

namespace wheelmill::app {
struct BuildArguments;
}

namespace wheelmill::cli {

std::vector<Option> remote_options(remote::Choice& choice);

Option compile_on_option(Strings& runners);

// The compile flags and the remote store's options.
std::vector<Option> build_options_for(app::BuildArguments& arguments);

}  // namespace wheelmill::cli
