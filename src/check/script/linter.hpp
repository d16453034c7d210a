// Has another program look at a file's scripts, in one call, and reports what it finds at their places.
#pragma once

#include <string>
#include <vector>

#include "check/subject.hpp"

namespace wheelmill::check {

struct LintedScript {
  const Template* source = nullptr;
  std::string first_line;  // Put before the script.
};

// `command` takes the scripts' files after its arguments, and prints lines of FILE:LINE:COLUMN: MESSAGE.
// Nothing happens when it is not installed.
void run_linter(Subject& subject, Strings command, const std::vector<LintedScript>& scripts,
                std::string_view help);

}  // namespace wheelmill::check
