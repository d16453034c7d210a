// Keeps one line of text at the bottom of a terminal, while another program prints above it.
//
// The terminal's scrolling region is made one line shorter, as apt does for its progress bar. So the other
// program keeps the real terminal, and its output passes through nothing.
#pragma once

#include "report/terminal/screen.hpp"

namespace wheelmill::report {

class StatusLine {
 public:
  explicit StatusLine(int fd) : fd_(fd), screen_(fd) {}
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { hide(); }

  // An empty text hides the line. Nothing is shown while wheelmill is a background job of the shell.
  void show(std::string_view text);
  // Gives the terminal its whole height back. Call this before the process is suspended.
  void hide();

 private:
  int fd_;
  Screen screen_;
  size_t height_ = 0;  // Of the scrolling region. 0 while the line is hidden.
};

}  // namespace wheelmill::report
