// What a wheel really is, whatever its name says.
#pragma once

#include <string>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::wheel {

// As `wheel inspect --format json` prints it.
Result<json::Value> inspect(const std::string& path);
// The same for a person to read.
std::string inspection_text(const json::Value& inspection);

}  // namespace wheelmill::wheel
