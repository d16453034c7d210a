// Takes words and numbers from the front of a text, and words lists for messages.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::wheel {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Removes `prefix` if the text starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);
// Removes the leading digits, which may be none.
std::string_view take_digits(std::string_view& text);
// 0 for no digits, or for too many.
int small_number(std::string_view digits);

// "a", "a and b", "a, b, c and 7 more".
std::string some_of(const Strings& items, size_t shown = 3);
// With "?" for each character that would steer a terminal. Names inside a wheel are anyone's text.
std::string harmless(std::string_view text);

}  // namespace wheelmill::wheel
