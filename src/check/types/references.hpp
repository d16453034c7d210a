// What an expression reads from a context. The answers come from the parsed expression, because its text
// misleads: `secrets['X']` reads a secret, while `steps.secrets.outputs.x` and `'secrets.X'` do not.
#pragma once

#include <string_view>
#include <vector>

#include "expr/syntax.hpp"

namespace wheelmill::check {

// The NAME of each `context.NAME` and `context['NAME']`, as it is written. The results point into `tree`.
std::vector<std::string_view> members_read(const expr::Node& tree, std::string_view context);

}  // namespace wheelmill::check
