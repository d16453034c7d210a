// Matches the patterns of `branches`, `tags` and `paths` filters. They need their own matcher because they
// differ from the globs that actions use: `?` and `+` apply to the previous character, as in a regular
// expression.
#pragma once

#include <string_view>
#include <vector>

#include "workflow/model/model.hpp"

namespace wheelmill::plan {

// `*` matches any characters except a slash, and `**` matches any characters. `[a-z]` matches one character
// of a set. `\` escapes the next character.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The last matching pattern decides the result. If that pattern starts with `!`, the result is false.
bool matches_patterns(const std::vector<workflow::Word>& patterns, std::string_view text);

}  // namespace wheelmill::plan
