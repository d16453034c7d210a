// Shows a run while it goes on.
#pragma once

#include <memory>

#include "store/events.hpp"

namespace wheelmill::report {

class View {
 public:
  virtual ~View() = default;
  virtual void show(const store::Event& event) = 0;
};

// Prints each log line once, behind its job's name.
std::unique_ptr<View> plain_view(int fd);

// For a terminal: keeps a few lines on each running cell at the bottom, and prints how each cell ended, with
// the end of the log of each step that failed.
std::unique_ptr<View> live_view(int fd);

}  // namespace wheelmill::report
