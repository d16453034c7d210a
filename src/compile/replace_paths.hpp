// Replaces the paths of one cell in a compiler's output by those of another.
#pragma once

#include "base/text.hpp"

namespace wheelmill::compile {

// Replaces paths in a single pass, so that a replacement is never replaced again. The longest match wins.
std::string replace_paths(std::string_view messages, const StringMap& replacements);

// Replaces each placeholder, which begins and ends with a NUL byte. An unknown one is dropped.
std::string fill_placeholders(std::string_view text, const StringMap& values);

}  // namespace wheelmill::compile
