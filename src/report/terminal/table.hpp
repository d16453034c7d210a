// Aligns text in columns for the terminal. Text from workflows and logs may contain wide characters and
// escape sequences, so it is cleaned first, and measured in terminal columns instead of bytes.
#pragma once

#include "base/text.hpp"

namespace wheelmill::report {

// Puts each row on one line, indented by two spaces and without trailing spaces.
std::string format_table(const std::vector<Strings>& rows);

// Returns the text as one line of at most `width` characters, without escape sequences or control characters.
std::string printable(std::string_view text, size_t width = std::string::npos);

// Returns the width of printable text on a terminal. A character takes zero, one or two columns.
size_t columns_of(std::string_view text);
// Returns the longest prefix of the text that fits in `columns`.
std::string_view first_columns(std::string_view text, size_t columns);

}  // namespace wheelmill::report
