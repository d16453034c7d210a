#include "report/terminal/canvas.hpp"

#include <algorithm>
#include <array>

#include "report/terminal/table.hpp"

namespace wheelmill::report {

Line& Line::add(std::string_view text, Ink ink) {
  width_ += columns_of(spans_.emplace_back(printable(text), ink).first);
  return *this;
}

Line& Line::add(const Line& other) {
  spans_.insert(spans_.end(), other.spans_.begin(), other.spans_.end());
  width_ += other.width_;
  return *this;
}

Line& Line::pad_to(size_t width) { return width > width_ ? add(std::string(width - width_, ' ')) : *this; }

Line Line::cut_to(size_t width, Style style) const {
  if (width_ <= width) return *this;
  Line cut;
  if (width == 0) return cut;
  for (const auto& [text, ink] : spans_) {
    const auto part = first_columns(text, width - 1 - cut.width_);
    cut.add(part, ink);
    if (part.size() < text.size()) break;
  }
  return cut.add(ellipsis(style), Ink::dim);
}

std::string Line::draw(Style style) const {
  // Use the terminal's own palette, which suits its background colour.
  constexpr std::array codes{"", "2", "1", "32", "31", "33", "36"};
  std::string drawn;
  for (const auto& [text, ink] : spans_) {
    if (style.colour && ink != Ink::plain && !trim(text).empty()) {
      drawn.append("\x1b[")
          .append(codes.at(static_cast<size_t>(ink)))
          .append("m")
          .append(text)
          .append("\x1b[0m");
    } else {
      drawn += text;
    }
  }
  drawn.resize(drawn.find_last_not_of(' ') + 1);
  return drawn;
}

size_t widest(const Lines& lines) {
  size_t width = 0;
  for (const auto& line : lines) width = std::max(width, line.width());
  return width;
}

}  // namespace wheelmill::report
