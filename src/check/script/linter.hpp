// Runs an external linter on a file's scripts, and maps its messages to positions in the workflow. All
// scripts go to one process, because starting a linter is slow.
#pragma once

#include <string>
#include <vector>

#include "check/subject.hpp"

namespace wheelmill::check {

struct LintedScript {
  const Template* source = nullptr;
  std::string first_line;  // An extra line to put before the script, such as a shebang.
};

// The script files are appended to `command`, which must print lines of the form FILE:LINE:COLUMN: MESSAGE.
// Does nothing if the program is not installed.
void run_linter(Subject& subject, Strings command, const std::vector<LintedScript>& scripts,
                std::string_view help);

}  // namespace wheelmill::check
