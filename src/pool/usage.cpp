#include "pool/usage.hpp"

#include <fmt/core.h>

namespace wheelmill::pool {

Strings describe_usage(const Usage& usage) {
  const uint64_t phases = usage.worker_phases + usage.local_phases;
  if (phases == 0 && usage.has_queued) return {"no cicc or ptxas phase finished"};
  if (phases == 0) return {"no worker was needed, because no cicc or ptxas phase was queued"};
  auto first = fmt::format("{} of {} ran on workers", usage.worker_phases, count_of(phases, "nvcc phase"));
  if (usage.worker_phases > 0) {
    first += fmt::format(": {} of CPU time on {}; sent {} of tools and {} of inputs, and received {}",
                         format_duration(static_cast<double>(usage.worker_milliseconds) / 1000),
                         count_of(usage.workers, "worker"), format_size(usage.tool_bytes),
                         format_size(usage.input_bytes), format_size(usage.output_bytes));
  }
  Strings lines{first};
  if (usage.repeated_phases > 0)
    lines.push_back(
        fmt::format("{} started again after a worker was lost", count_of(usage.repeated_phases, "phase")));
  for (const auto& [reason, count] : usage.kept_local)
    lines.push_back(
        fmt::format("{} could not move to a worker, because {}", count_of(count, "phase"), reason));
  return lines;
}

}  // namespace wheelmill::pool
