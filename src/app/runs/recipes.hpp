// Makes and follows recipes. A recipe records how a run was started, so that `rerun` and `shell` can repeat
// it.
//
// Secrets are never saved. The recipe holds only their names, and a rerun must get their values again.
#pragma once

#include "app/prepare/preparation.hpp"

namespace wheelmill::app {

// The values of each option, by its long name.
using SavedOptions = decltype(store::Recipe::options);
// The command line provides this function, because only it knows the names of the options.
using SaveOptions = std::function<SavedOptions(Arguments)>;

// Values that contain a secret are left out, and only their names are saved.
store::Recipe make_recipe(Arguments arguments, const Preparation& prepared, const SaveOptions& save_options);

// Changes the current directory to the one in which the past run started. First it makes the paths in
// `arguments` absolute, so that they keep their meaning. Returns the saved options, without the sources of
// secrets that no longer exist.
Result<SavedOptions> enter_past_run(const store::Recipe& recipe, Arguments& arguments);

// Fails if the past run had a secret that has not been given again.
Result<> check_withheld(const store::Recipe& recipe, const Arguments& arguments, const StringMap& secrets);

// The options that the user must type again for a rerun, such as `--secret K=...`.
Strings options_to_repeat(const store::Recipe& recipe, const Arguments& arguments);

}  // namespace wheelmill::app
