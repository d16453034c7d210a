// Lines of coloured text for the terminal. Colours are stored apart from the text, so that a line can be
// measured and cut in terminal columns.
#pragma once

#include "base/text.hpp"

namespace wheelmill::report {

// The features that the terminal supports and the user has not disabled.
struct Style {
  bool colour = false;
  bool unicode = false;
};

inline const char* ellipsis(Style style) { return style.unicode ? "…" : "~"; }

enum class Ink { plain, dim, bold, green, red, yellow, cyan };

// Added text goes through `printable`, so it cannot send commands to the terminal.
class Line {
 public:
  Line() = default;
  explicit Line(std::string_view text, Ink ink = Ink::plain) { add(text, ink); }

  Line& add(std::string_view text, Ink ink = Ink::plain);
  Line& add(const Line& other);
  // Appends spaces until the line has this width.
  Line& pad_to(size_t width);

  size_t width() const { return width_; }
  // The result ends with an ellipsis if the line was cut.
  Line cut_to(size_t width, Style style) const;
  // Returns the text to print, without trailing spaces.
  std::string draw(Style style) const;

 private:
  std::vector<std::pair<std::string, Ink>> spans_;
  size_t width_ = 0;
};

using Lines = std::vector<Line>;

size_t widest(const Lines& lines);

}  // namespace wheelmill::report
