#include "compile/key/line_markers.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace wheelmill::compile {

std::optional<Marker> parse_marker(std::string_view line) {
  constexpr size_t none = std::string_view::npos;
  const size_t number_end = line.find_first_not_of("0123456789", 2);
  if (!line.starts_with("# ") || number_end == 2 || number_end == none) return std::nullopt;
  const size_t start = number_end + 2;
  const size_t end = line.rfind('"');
  if (line.substr(number_end, 2) != " \"" || end < start) return std::nullopt;
  if (line.find_first_not_of("1234 ", end + 1) != none) return std::nullopt;
  return Marker{line.substr(2, number_end - 2), line.substr(start, end - start), line.substr(end + 1)};
}

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string unescape(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      bytes += text[i];
      continue;
    }
    const char kind = text[++i];
    auto digits = kind == 'x' ? text.substr(i + 1) : text.substr(i, 3);
    if (const auto code = take_number<unsigned>(digits, kind == 'x' ? 16 : 8)) {
      bytes += static_cast<char>(*code);
      i = digits.data() - text.data() - 1;
    } else {
      bytes += kind == 'n' ? '\n' : kind == 't' ? '\t' : kind;
    }
  }
  return bytes;
}

}  // namespace wheelmill::compile
