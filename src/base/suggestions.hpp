// Builds the parts of a message about an invalid name: the valid choices, and a "did you mean" suggestion.
//
// All libraries share these functions, so that such messages look the same everywhere.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill {

// Puts the text in double quotes, escapes its line breaks, and truncates it if it is long.
std::string quote(std::string_view text);

// Returns `"a", "b" and "c"`, with `conjunction` before the last name. A very long list is truncated.
std::string list_of(const Strings& names, std::string_view conjunction = "and");

// Returns the choice that is most similar to `wrong`, or null if none is similar enough.
const std::string* closest(std::string_view wrong, const Strings& choices);

// For the subject "keys here", returns `did you mean "a"? The keys here are "a" and "b"`. The suggestion is
// left out if no choice is similar to `wrong`.
std::string offer_choices(std::string_view wrong, const Strings& choices, std::string_view subject);

}  // namespace wheelmill
