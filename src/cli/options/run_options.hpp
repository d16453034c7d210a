// The options of `plan`, `run` and `rerun`. The three commands share one table, so that they cannot disagree.
#pragma once

#include "app/prepare/arguments.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {

// --cpus and the other flags that `exec` also has.
std::vector<Option> compile_flag_options(app::CompileFlags& flags);

std::vector<Option> plan_options_for(app::Arguments& arguments);
// The options of `plan`, and those that only `run` has.
std::vector<Option> run_options_for(app::Arguments& arguments);

}  // namespace wheelmill::cli
