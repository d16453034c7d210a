// A terminal on which the last lines can be drawn again.
#pragma once

#include "report/terminal/board.hpp"

namespace wheelmill::report {

// Between paintings the cursor rests on an empty line above the frame. A terminal that rewraps its lines on a
// resize keeps the cursor with that line, so the frame is erased whole however many lines it has become.
class Screen {
 public:
  explicit Screen(int fd);

  Style style() const { return style_; }
  // The room for a frame at this moment.
  Window window() const;
  // Erases the frame. Any Screen on that terminal can, from any thread.
  void erase() const;
  // Prints `lasting` for good, and the frame, which was drawn for `window`, in place of the last one. A job
  // in the background of its shell draws no frame.
  void paint(const std::string& lasting, const Strings& frame, const Window& window);

 private:
  int fd_;
  Style style_;
  Strings frame_;
  Window window_;
  bool has_spilled_ = false;  // A narrowing may have pushed the top of a frame into the scrollback.
};

}  // namespace wheelmill::report
