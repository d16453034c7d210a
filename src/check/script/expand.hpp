// Works out what a script's arguments would be in one cell.
#pragma once

#include <string>
#include <string_view>

#include "check/types/known.hpp"

namespace wheelmill::check {

// `text` is an argument of `script`. Variables come from the knowledge's `env`. What cannot be told becomes
// an unknown_part, except for a version that was only reshaped, which is marked as derived.
std::string expand(std::string_view text, const workflow::Template& script, const Knowledge& knowledge);

// For the expanded text of a command or method call: the one version in it, marked as derived, if that is all
// that it works on.
std::string derive_version(std::string_view text);

}  // namespace wheelmill::check
