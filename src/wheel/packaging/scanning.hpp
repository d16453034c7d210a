// Small text helpers that the wheel library shares. The `take_` functions consume the start of a string_view,
// so that parsers need no index variables. The others prepare text for messages.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::wheel {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Removes `prefix` if the text starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);
// Removes and returns the leading digits. The result may be empty.
std::string_view take_digits(std::string_view& text);
// Returns 0 if there are no digits, or more than nine.
int small_number(std::string_view digits);

// Formats a list for a message: "a", "a and b", or "a, b, c and 7 more".
std::string some_of(const Strings& items, size_t shown = 3);
// Replaces each control character with "?". Names inside a wheel are untrusted, and could otherwise send
// escape sequences to the terminal.
std::string harmless(std::string_view text);

}  // namespace wheelmill::wheel
