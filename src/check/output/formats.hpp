// Formats findings for people and for other programs. Every function returns a string and does no I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// Shows each finding with its source line and help.
std::string format_text(const FileReport& report);
// Returns a line such as "2 errors and 1 warning in 3 files", and mentions --fix if it can fix any of them.
std::string format_summary(const std::vector<FileReport>& reports);

std::string format_json(const std::vector<FileReport>& reports);
// SARIF 2.1.0.
std::string format_sarif(const std::vector<FileReport>& reports);
// Formats the findings as workflow commands, which GitHub shows as annotations.
std::string format_github(const std::vector<FileReport>& reports);

}  // namespace wheelmill::check
