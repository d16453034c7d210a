#include "report/terminal/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.hpp"
#include "base/process.hpp"

namespace wheelmill::report {
namespace {

// Moves right before erasing, because tmux copies the screen to its history when it is erased from the top
// left corner.
constexpr std::string_view erase_below = "\x1b[K\x1b[C\x1b[J\r";

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const auto value = to_lower(environment_value(name)); !value.empty())
      return value.contains("utf-8") || value.contains("utf8");
  }
  return false;
}

}  // namespace

Screen::Screen(int fd) : fd_(fd), style_{environment_value("NO_COLOR").empty(), locale_is_utf8()} {}

// Leaves the last column unused, because terminals differ in what they do after writing to it.
Window Screen::window() const {
  winsize size{};
  if (ioctl(fd_, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) size = {24, 80};
  return {size.ws_col - 1U, size.ws_row - 1U, style_};
}

bool Screen::is_in_background() const {
  const pid_t foreground = tcgetpgrp(fd_);
  return foreground > 0 && foreground != getpgrp();
}

void Screen::erase() const {
  if (!is_in_background()) best_effort(write_all(fd_, "\r" + std::string(erase_below)));
}

void Screen::paint(const std::string& permanent_text, const Strings& frame, const Window& window) {
  if (is_in_background()) {
    best_effort(write_all(fd_, permanent_text));
    frame_.clear();
    return;
  }
  const bool is_resized = window.width != window_.width || window.height != window_.height;
  if (permanent_text.empty() && !is_resized && frame == frame_) return;
  std::string text = "\r";
  // Erase only when necessary. Overwriting the lines in place does not flicker.
  text += !permanent_text.empty() || is_resized || frame.size() < frame_.size() ? erase_below : "\x1b[K";
  // When the window grows, old frame lines return from the scrollback. Scrolling hides them again without
  // erasing any of the user's lines.
  if (has_spilled_ && (window.width > window_.width || window.height > window_.height))
    text += std::string(window.height, '\n') + "\x1b[H";
  has_spilled_ |= window.width < window_.width && !frame_.empty();
  text += permanent_text;
  if (!frame.empty()) {
    // Turn off line wrapping, so that an unexpectedly wide character or a sudden resize cannot add a line.
    text += "\x1b[?7l";
    for (const auto& line : frame) text.append("\n").append(line).append("\x1b[K");
    text += fmt::format("\x1b[?7h\r\x1b[{}A", frame.size());
  }
  best_effort(write_all(fd_, text));
  frame_ = frame;
  window_ = window;
}

}  // namespace wheelmill::report
