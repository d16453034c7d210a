// Phrases for messages about a name that is not among the valid ones.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill {

// In double quotes, on one line, and cut short when it is long.
std::string quote(std::string_view text);

// `"a", "b" and "c"`, with `conjunction` before the last. A very long list is cut short.
std::string list_of(const Strings& names, std::string_view conjunction = "and");

// The choice that `wrong` is most likely a misspelling of; null when none is close.
const std::string* closest(std::string_view wrong, const Strings& choices);

// `did you mean "a"? The keys here are "a" and "b"`, for the subject "keys here". It suggests a choice only
// when one is close to `wrong`.
std::string offer_choices(std::string_view wrong, const Strings& choices, std::string_view subject);

}  // namespace wheelmill
