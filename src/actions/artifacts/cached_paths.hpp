// Saving and restoring, shared by the three cache actions.
//
// The archive format and the cache version are the same as in the real actions, so a built-in action can
// restore what a real action saved, and the other way round. Windows jobs are the exception.
#pragma once

#include <string>

#include "actions/step.hpp"

namespace wheelmill::actions {

// Restores the step's `path` using its `key` and `restore-keys`, and sets `cache-hit`. Returns the key that
// matched, or an empty string on a cache miss.
Result<std::string> restore_cached_paths(Step& step);

// Saves the step's `path`, and returns whether it was saved. A job does not depend on its cache, so a failure
// is only a warning, unless the step was stopped.
Result<bool> save_cached_paths(Step& step, const std::string& key);

}  // namespace wheelmill::actions
