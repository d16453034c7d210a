// The parts of a cache key in terms that users know: tools, flags, environment variables and files.
//
// A key is only a digest. Its ingredients let `cache explain` say in words how two compiles differ.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace wheelmill::compile {

// Differences are reported in this order. An effect is something derived from the others, such as the
// preprocessed text, so it is reported only when nothing else differs. `python` stands for all of Python's
// headers.
enum class Ingredient { tool, flag, variable, place, file, effect, python };

// Maps each kind and name to a short digest of the value. The value itself is not kept, because it may be a
// secret.
using Ingredients = std::map<std::pair<Ingredient, std::string>, std::string>;

// If a name is added twice, its digest covers both values.
void add_ingredient(Ingredients& ingredients, Ingredient kind, std::string name, std::string_view value);

// Begins the sentence that reports a difference in Python's headers.
inline constexpr std::string_view another_python = "another Python: ";

// Returns sentences such as "the flag -O3 is new" and "the file include/c10/Half.h changed". `python_use`
// is the key's field of that name.
Strings differences(const Ingredients& before, const Ingredients& now, const std::string& python_use = {});

}  // namespace wheelmill::compile
