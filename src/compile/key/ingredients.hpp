// A key in terms that people know, so that two keys can be told apart in words.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace wheelmill::compile {

// In the order in which differences are told. An effect is told only when nothing else differs.
enum class Ingredient { tool, flag, variable, place, file, effect };

// By kind and name, a short digest of the value: a value itself may be a secret.
using Ingredients = std::map<std::pair<Ingredient, std::string>, std::string>;

// A name that is added twice stands for both values.
void add_ingredient(Ingredients& ingredients, Ingredient kind, std::string name, std::string_view value);

// Such as "the flag -O3 is new" and "the file include/c10/Half.h changed".
Strings differences(const Ingredients& before, const Ingredients& now);

}  // namespace wheelmill::compile
