// The work of the three cache actions. Archives and versions are the real actions', so either kind restores
// what the other saved.
#pragma once

#include <string>

#include "actions/step.hpp"

namespace wheelmill::actions {

// Restores the step's `path` by its `key` and `restore-keys`, and sets `cache-hit`. Returns the key that
// matched, or nothing.
Result<std::string> restore_cached_paths(Step& step);

// Saves the step's `path`. A cache is only a help, so a failure is a warning, unless the step was stopped.
// Returns whether it was saved.
Result<bool> save_cached_paths(Step& step, const std::string& key);

}  // namespace wheelmill::actions
