// Shows a run's progress while it runs. A view only receives events, so the scheduler does not need to know
// whether the output is a terminal or a log file.
#pragma once

#include <memory>

#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

class View {
 public:
  virtual ~View() = default;
  virtual void show(const store::Event& event) = 0;
};

// Prints each log line once, with its job's name as a prefix.
std::unique_ptr<View> plain_view(int fd);

// For a terminal: redraws the run's status in place, and prints warnings and each new error above it. Errors
// are read from the logs in `directory`. The remaining time is estimated from the runs in `runs_directory`.
// For `planned`, see Forecast.
std::unique_ptr<View> live_view(int fd, const store::RunDirectory& directory, std::string runs_directory,
                                Strings planned);

}  // namespace wheelmill::report
