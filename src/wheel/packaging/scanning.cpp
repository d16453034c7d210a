#include "wheel/packaging/scanning.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace wheelmill::wheel {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

int small_number(std::string_view digits) {
  return digits.size() > 9 ? 0 : static_cast<int>(parse_integer(digits).value_or(0));
}

std::string some_of(const Strings& items, size_t shown) {
  if (items.size() < 2) return join(items, "");
  Strings first = items;
  const bool all = items.size() <= shown + 1;
  first.resize(all ? items.size() - 1 : shown);
  return join(first, ", ") + " and " + (all ? items.back() : fmt::format("{} more", items.size() - shown));
}

std::string harmless(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return safe;
}

}  // namespace wheelmill::wheel
