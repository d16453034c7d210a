// The syntax of a schedule.
#pragma once

#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// The error names the field at fault, and has no place yet.
Result<> check_cron(std::string_view text);

}  // namespace wheelmill::workflow
