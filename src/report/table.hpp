// Text in columns.
#pragma once

#include "base/text.hpp"

namespace wheelmill::report {

// Each row on a line, indented by two spaces. Empty columns at a row's end leave no spaces.
std::string format_table(const std::vector<Strings>& rows);

// The text on one line of at most `width` characters, without anything that would steer a terminal.
std::string printable(std::string_view text, size_t width = std::string::npos);

}  // namespace wheelmill::report
