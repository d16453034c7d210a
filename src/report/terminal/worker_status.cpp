#include "report/terminal/worker_status.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace wheelmill::report {

std::string describe_phases(const store::WorkerLoad& load) {
  return fmt::format("{} of {} done, {} on workers, {} local, {} queued", load.done, load.known(),
                     load.running_on_workers, load.running_locally, load.queued);
}

std::string describe_workers(const store::WorkerLoad& load) {
  Strings parts;
  if (load.workers > 0) parts.push_back(fmt::format("{} with {}", load.workers, count_of(load.cpus, "CPU")));
  if (load.starting > 0)
    parts.push_back(
        fmt::format("{} {}", load.starting, load.wait.empty() ? "starting" : "waiting for " + load.wait));
  return parts.empty() ? "none" : join(parts, ", ");
}

}  // namespace wheelmill::report
