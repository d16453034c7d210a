// Redraws a frame of lines at the bottom of a terminal. It does not use the alternate screen, so earlier
// output stays visible and can be scrolled.
#pragma once

#include "report/terminal/board.hpp"

namespace wheelmill::report {

// Between calls of `paint`, the cursor stays on an empty line above the frame. A terminal that rewraps lines
// on a resize keeps the cursor on that line, so the whole frame can be erased even if it now has more lines.
class Screen {
 public:
  explicit Screen(int fd);

  Style style() const { return style_; }
  // Returns the space that is currently available for a frame.
  Window window() const;
  // Whether wheelmill is a background job of the shell.
  bool is_in_background() const;
  // Erases the frame. Any Screen for the same terminal can do this, from any thread.
  void erase() const;
  // Prints `permanent_text`, and replaces the previous frame with `frame`, which was drawn for `window`. No
  // frame is drawn while wheelmill is a background job of the shell.
  void paint(const std::string& permanent_text, const Strings& frame, const Window& window);

 private:
  int fd_;
  Style style_;
  Strings frame_;
  Window window_;
  // Making the window narrower may have pushed the top of a frame into the scrollback.
  bool has_spilled_ = false;
};

}  // namespace wheelmill::report
