// The values of GitHub's expression language are JSON values. This adds the language's loose rules for truth
// and comparison.
#pragma once

#include "json/value.hpp"

namespace wheelmill::expr {

using json::Array;
using json::Kind;
using json::Object;
using json::Value;

// False for null, false, 0, NaN and the empty string.
bool is_truthy(const Value& value);

// The language's `==` and `<`. Different kinds compare as numbers, strings ignore case, and a container
// equals only itself.
bool loosely_equal(const Value& a, const Value& b);
bool loosely_less(const Value& a, const Value& b);

}  // namespace wheelmill::expr
