// Guesses the purpose of the environment variables that a setup.py reads. There is no standard for them, but
// projects use similar names, such as FORCE_CUDA, so the guess is based on the name.
#pragma once

#include "scaffold/extension.hpp"

namespace wheelmill::scaffold {

// Fills in `switches`, and the fields that say how the build takes its local version label and its GPU
// architectures.
void find_switches(const SetupScript& script, Extension& extension);

}  // namespace wheelmill::scaffold
