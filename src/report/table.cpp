#include "report/table.hpp"

#include <algorithm>

#include "expr/unicode.hpp"

namespace wheelmill::report {

std::string format_table(const std::vector<Strings>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], expr::utf16_length(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const auto cell = printable(row[i]);
      line += "  " + cell + std::string(widths[i] - expr::utf16_length(cell), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string printable(std::string_view text, size_t width) {
  auto line = without_escapes(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return std::string(expr::first_characters(line, width));
}

}  // namespace wheelmill::report
