// String helpers that the standard library lacks.
//
// They ignore the locale, so that results are the same on every machine. Only ASCII letters have a case here;
// see unicode.hpp for other letters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wheelmill {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string, std::less<>>;

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// Removes the byte order mark that some editors put at the start of a UTF-8 file.
std::string_view without_bom(std::string_view text);
// Removes the ANSI escape sequences that set colours or move a terminal's cursor.
std::string without_escapes(std::string_view text);

// Keeps empty parts, so that joining gives the text back.
std::vector<std::string_view> split(std::string_view text, char separator);
// Returns the lines without their LF or CRLF. A final line ending does not add an empty line.
std::vector<std::string_view> split_lines(std::string_view text);
// The parts between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Returns nothing unless the whole text is a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);
// The value of a key, or the fallback.
std::string value_or(const StringMap& map, std::string_view key, std::string_view fallback = {});

// "0.4 s", "12 s", "3 min 20 s", "2 h 05 min".
std::string format_duration(double seconds);
// "512 B", "3.4 MB".
std::string format_size(uint64_t bytes);
// "1 file", "2 files".
std::string count_of(uint64_t count, std::string_view noun);

}  // namespace wheelmill
