// A run's command line, to its recipe and back.
#pragma once

#include "cli/preparation.hpp"

namespace wheelmill::cli {

store::Recipe make_recipe(Arguments arguments, const Preparation& prepared);

// The options of `run` that `rerun` has too.
std::vector<Option> rerun_options_for(Arguments& arguments);

// Puts the recipe's options beneath those given, and moves this process to where the run was started.
Result<> follow_recipe(const store::Recipe& recipe, Arguments& arguments);
// An error for a secret that the run had and that has not been given again.
Result<> check_withheld(const store::Recipe& recipe, const Arguments& arguments, const StringMap& secrets);

// Those whose values a rerun can read from nowhere, as `--secret K=...`.
Strings options_to_repeat(const store::Recipe& recipe, const Arguments& arguments);

}  // namespace wheelmill::cli
