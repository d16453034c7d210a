// Describes what a wheel really contains (tags, libraries, ABI, GPU code), because its file name may be
// wrong. The text form is made from the JSON form, so that the two always agree.
#pragma once

#include <string>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::wheel {

// Returns the document that `wheel inspect --format json` prints.
Result<json::Value> inspect(const std::string& path);
// Formats the result of `inspect` for a person to read.
std::string inspection_text(const json::Value& inspection);

}  // namespace wheelmill::wheel
