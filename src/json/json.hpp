// Values to and from JSON.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::json {

// `pretty` indents by two spaces, as toJSON does. Neither ends in a newline.
enum class JsonStyle { compact, pretty };

// Always valid JSON: bytes that are not UTF-8 become U+FFFD, and NaN and the infinities become null.
std::string to_json(const Value& value, JsonStyle style = JsonStyle::compact);

// `lenient` is what fromJSON takes on GitHub, and workflows rely on it: single quotes, bare keys, comments,
// trailing commas, and anything after the first value.
enum class JsonSyntax { strict, lenient };

// One document, nested at most 100 deep.
Result<Value> from_json(std::string_view text, JsonSyntax syntax = JsonSyntax::strict);

}  // namespace wheelmill::json
