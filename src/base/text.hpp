// Small operations on text. Letter case is ASCII's.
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

// Without the byte order mark that some editors put before UTF-8.
std::string_view without_bom(std::string_view text);
// Without the sequences that colour or steer a terminal.
std::string without_escapes(std::string_view text);

// Keeps empty parts, so that joining gives the text back.
std::vector<std::string_view> split(std::string_view text, char separator);
// Lines without their LF or CRLF. A final line ending starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);
// The parts between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// The whole text as a decimal integer.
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
