#include "base/encoding.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdint>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace wheelmill {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const auto group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<uint8_t>(group[i]) : 0U);
    for (size_t i = 0; i < 4; ++i) text += i <= group.size() ? base64_digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string to_url_safe_base64(std::string_view bytes) {
  return replace_all(replace_all(replace_all(to_base64(bytes), "+", "-"), "/", "_"), "=", "");
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  size_t bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find_first_not_of(base64_digits))) {
    bits = (bits << 6) | base64_digits.find(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

std::string to_percent_encoded(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || std::string_view("-._~").contains(c)) {
      text += c;
    } else {
      text += fmt::format("%{:02X}", byte);
    }
  }
  return text;
}

std::string from_percent_encoded(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const auto byte =
        text[0] == '%' && text.size() >= 3 ? parse_number<uint8_t>(text.substr(1, 2), 16) : std::nullopt;
    bytes += byte ? static_cast<char>(*byte) : text[0];
    text.remove_prefix(byte ? 3 : 1);
  }
  return bytes;
}

}  // namespace wheelmill
