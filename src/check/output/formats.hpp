// Findings as people and programs read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/finding.hpp"

namespace wheelmill::check {

// Each with its line of source and its help.
std::string format_text(const FileReport& report);
// "2 errors and 1 warning in 3 files", and a hint at --fix where that would help.
std::string format_summary(const std::vector<FileReport>& reports);

std::string format_json(const std::vector<FileReport>& reports);
// SARIF 2.1.0.
std::string format_sarif(const std::vector<FileReport>& reports);
// Workflow commands, which GitHub shows as annotations.
std::string format_github(const std::vector<FileReport>& reports);

}  // namespace wheelmill::check
