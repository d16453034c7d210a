// The patterns of `branches`, `tags` and `paths` filters. They are not the globs of actions: `?` and `+`
// repeat the character before them, as in a regular expression.
#pragma once

#include <string_view>
#include <vector>

#include "workflow/model/model.hpp"

namespace wheelmill::plan {

// `*` matches any characters but a slash, `**` any at all, `[a-z]` one of a set, and `\` quotes the next.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The last pattern to match decides; one that starts with `!` decides against.
bool matches_patterns(const std::vector<workflow::Word>& patterns, std::string_view text);

}  // namespace wheelmill::plan
