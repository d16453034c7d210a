// Splits a workflow's command line into arguments in the same way as GitHub's runner, which does not use a
// shell.
#pragma once

#include "base/text.hpp"

namespace wheelmill::backend {

// Follows the rules of .NET, on which the runner is built: only double quotes group words.
Strings split_arguments(std::string_view text);

}  // namespace wheelmill::backend
