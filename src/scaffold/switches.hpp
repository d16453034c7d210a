// Tells by their names what the variables that a setup.py reads are for.
#pragma once

#include "scaffold/extension.hpp"

namespace wheelmill::scaffold {

// Fills in `switches`, and how the build takes its label and its architectures.
void find_switches(const SetupScript& script, Extension& extension);

}  // namespace wheelmill::scaffold
