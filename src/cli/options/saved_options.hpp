// Saves the options of `run` in the run's recipe, and restores them for `rerun` and `shell`.
//
// Both directions use the table of options, so a new option is saved without any change here.
#pragma once

#include "app/runs/recipes.hpp"
#include "cli/options/command.hpp"

namespace wheelmill::cli {

app::SavedOptions save_options(app::Arguments arguments);

// Adds the recipe's options to `arguments`; options that are already given take priority. Also changes the
// current directory to the one in which the run started.
Result<> follow_recipe(const store::Recipe& recipe, app::Arguments& arguments);

// The options of `run` that `rerun` also accepts.
std::vector<Option> rerun_options_for(app::Arguments& arguments);

}  // namespace wheelmill::cli
