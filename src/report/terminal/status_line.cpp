#include "report/terminal/status_line.hpp"

#include "base/fd.hpp"

namespace wheelmill::report {
namespace {

// Setting the scrolling region moves the cursor, so each change is made between a save and a restore.
std::string keeping_cursor(std::string_view commands) {
  return fmt::format(
      "\x1b"
      "7{}\x1b"
      "8",
      commands);
}

}  // namespace

void StatusLine::show(std::string_view text) {
  const auto window = screen_.window();
  if (text.empty() || window.height < 2 || screen_.is_in_background()) return hide();
  if (window.height != height_) hide();
  std::string commands;
  // Moving down and up again scrolls if the cursor is on the last line. Unlike a newline, it keeps the
  // column.
  if (height_ == 0)
    commands =
        "\x1b"
        "D\x1b[A" +
        keeping_cursor(fmt::format("\x1b[1;{}r", window.height));
  height_ = window.height;
  const auto line = Line(text, Ink::cyan).cut_to(window.width, window.style).draw(window.style);
  commands += keeping_cursor(fmt::format("\x1b[{};1H\x1b[m{}\x1b[K", height_ + 1, line));
  best_effort(write_all(fd_, commands));
}

// After a resize the line may be anywhere below the cursor, so all of that is erased.
void StatusLine::hide() {
  if (std::exchange(height_, 0) > 0) best_effort(write_all(fd_, keeping_cursor("\x1b[r") + "\x1b[J"));
}

}  // namespace wheelmill::report
