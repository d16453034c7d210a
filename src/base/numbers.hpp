// Reads numbers from text.
//
// These wrap std::from_chars, whose pointers and error codes are easy to check wrongly. So they ignore the
// locale, and accept no white space, no "+" and no "0x". A number that does not fit in T is not accepted.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <type_traits>

namespace wheelmill {

// Removes a number from the start of `text`. If there is none, `text` stays unchanged. `base` applies only to
// integers.
template <class T>
std::optional<T> take_number(std::string_view& text, int base = 10) {
  T number{};
  const char* first = text.data();
  std::from_chars_result read{};
  if constexpr (std::is_integral_v<T>) {
    read = std::from_chars(first, first + text.size(), number, base);
  } else {
    read = std::from_chars(first, first + text.size(), number);
  }
  if (read.ec != std::errc()) return std::nullopt;
  text.remove_prefix(read.ptr - first);
  return number;
}

// Returns nothing unless the whole text is one number.
template <class T>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  const auto number = take_number<T>(text, base);
  return text.empty() ? number : std::nullopt;
}

}  // namespace wheelmill
