// Shows a run while it goes on.
#pragma once

#include <memory>

#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

class View {
 public:
  virtual ~View() = default;
  virtual void show(const store::Event& event) = 0;
};

// Prints each log line once, behind its job's name.
std::unique_ptr<View> plain_view(int fd);

// For a terminal: redraws a picture of the run in place, and prints warnings and each new error above it. The
// errors come from the logs in `directory`, and the time left from the runs beside it. `planned` is as in
// Forecast.
std::unique_ptr<View> live_view(int fd, const store::RunDirectory& directory, std::string runs_directory,
                                Strings planned);

}  // namespace wheelmill::report
