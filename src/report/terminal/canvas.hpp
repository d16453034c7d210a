// Lines of coloured text, measured in a terminal's columns.
#pragma once

#include "base/text.hpp"

namespace wheelmill::report {

// What the terminal can show, and the user wants.
struct Style {
  bool colour = false;
  bool unicode = false;
};

inline const char* ellipsis(Style style) { return style.unicode ? "…" : "~"; }

enum class Ink { plain, dim, bold, green, red, yellow, cyan };

// Whatever text is added stays text.
class Line {
 public:
  Line() = default;
  explicit Line(std::string_view text, Ink ink = Ink::plain) { add(text, ink); }

  Line& add(std::string_view text, Ink ink = Ink::plain);
  Line& add(const Line& other);
  // With spaces, up to that width.
  Line& pad_to(size_t width);

  size_t width() const { return width_; }
  // Ends in an ellipsis if it had to be cut.
  Line cut_to(size_t width, Style style) const;
  // Without spaces at its end.
  std::string draw(Style style) const;

 private:
  std::vector<std::pair<std::string, Ink>> spans_;
  size_t width_ = 0;
};

using Lines = std::vector<Line>;

size_t widest(const Lines& lines);

}  // namespace wheelmill::report
