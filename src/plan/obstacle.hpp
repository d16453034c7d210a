// Something that `plan` expects to stop a run or to keep its cells from sharing compiles, with the way past
// it.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::plan {

// From the most to the least serious.
enum class Effect {
  stops,
  may_stop,  // It depends on a condition, or on something that cannot be seen before the run.
  prevents_sharing,
};

struct Obstacle {
  std::string kind;  // A word for scripts, such as "runner" or "network".
  Effect effect = Effect::stops;
  Error error;
  Strings flags;            // Options for `run`, each with its value and quoted for a shell.
  std::string replacement;  // Lines for wheelmill.toml.
  size_t cells = 0;         // How many cells have the obstacle. 0 if it does not belong to cells.
};

}  // namespace wheelmill::plan
