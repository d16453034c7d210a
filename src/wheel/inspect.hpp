// What a wheel really is, whatever its name says.
#pragma once

#include <string>

#include "base/error.hpp"
#include "expr/value.hpp"

namespace wheelmill::wheel {

// As `wheel inspect --format json` prints it.
Result<expr::Value> inspect(const std::string& path);
// The same for a person to read.
std::string inspection_text(const expr::Value& inspection);

}  // namespace wheelmill::wheel
