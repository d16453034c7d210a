// Text in columns.
#pragma once

#include "base/text.hpp"

namespace wheelmill::report {

// Each row on a line, indented by two spaces. Empty columns at a row's end leave no spaces.
std::string format_table(const std::vector<Strings>& rows);

// The text on one line of at most `width` characters, without anything that would steer a terminal.
std::string printable(std::string_view text, size_t width = std::string::npos);

// Of printable text on a terminal, where a character takes none, one or two.
size_t columns_of(std::string_view text);
// The longest start of it that takes at most so many.
std::string_view first_columns(std::string_view text, size_t columns);

}  // namespace wheelmill::report
