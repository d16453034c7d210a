// Finds which members of a context an expression reads. It uses the parsed tree, because a text search gives
// wrong answers: `secrets['X']` reads a secret, but `steps.secrets.outputs.x` and `'secrets.X'` do not.
#pragma once

#include <string_view>
#include <vector>

#include "expr/syntax.hpp"

namespace wheelmill::check {

// Returns the NAME of each `context.NAME` and `context['NAME']`, as written. The results point into `tree`.
std::vector<std::string_view> members_read(const expr::Node& tree, std::string_view context);

}  // namespace wheelmill::check
