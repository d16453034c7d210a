// Reads and writes JSON.
//
// No JSON library is used, because `fromJSON` and `toJSON` must behave exactly as on GitHub.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::json {

// `pretty` indents by two spaces, as toJSON does. Neither style adds a final newline.
enum class JsonStyle { compact, pretty };

// The result is always valid JSON. Bytes that are not UTF-8 become U+FFFD. NaN and infinities become null.
std::string to_json(const Value& value, JsonStyle style = JsonStyle::compact);

// `lenient` is what fromJSON accepts on GitHub, and workflows rely on it: single quotes, unquoted keys,
// comments, trailing commas, and any text after the first value.
enum class JsonSyntax { strict, lenient };

// Parses one document, which may be nested at most 100 levels deep.
Result<Value> from_json(std::string_view text, JsonSyntax syntax = JsonSyntax::strict);

}  // namespace wheelmill::json
