// A command line as words.
#pragma once

#include "base/text.hpp"

namespace wheelmill::backend {

// As .NET splits one, which is what GitHub's runner does: only double quotes group.
Strings split_arguments(std::string_view text);

}  // namespace wheelmill::backend
