// The values of GitHub's expression language are JSON values, so the json library's types are reused. This
// header adds the language's loose rules for truth and comparison.
#pragma once

#include "json/value.hpp"

namespace wheelmill::expr {

using json::Array;
using json::Kind;
using json::Object;
using json::Value;

// Returns false for null, false, 0, NaN and the empty string, and true for everything else.
bool is_truthy(const Value& value);

// The language's `==` and `<` operators. Values of different types are compared as numbers. Strings are
// compared without regard to case. An array or object equals only the same instance.
bool loosely_equal(const Value& a, const Value& b);
bool loosely_less(const Value& a, const Value& b);

}  // namespace wheelmill::expr
