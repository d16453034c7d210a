// The options that choose a remote store. `run`, `rerun`, `exec`, `cache serve` and `doctor` take them.
#pragma once

#include <vector>

#include "cli/options/command.hpp"
#include "remote/policy.hpp"

namespace wheelmill::app {
struct BuildArguments;
}

namespace wheelmill::cli {

std::vector<Option> remote_options(remote::Choice& choice);

// The compile flags and the remote store's options.
std::vector<Option> build_options_for(app::BuildArguments& arguments);

}  // namespace wheelmill::cli
