#include "compile/ledger.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "compile/sharing.hpp"

namespace wheelmill::compile {

bool is_saturated(const std::string& ledger) { return FileLock::is_held(join_path(ledger, "queue")); }

Result<FileLock> admit(const std::string& ledger, int cpus) {
  if (ledger.empty()) return fail("there is no ledger");
  const FileLock head_of_queue = TRY(FileLock::take(join_path(ledger, "queue")));
  // flock cannot wait for any one of several locks.
  constexpr useconds_t pause_us = 10'000;
  for (;;) {
    for (int cpu = 0; cpu < cpus; ++cpu) {
      auto lock = TRY(FileLock::try_take(join_path(ledger, fmt::format("cpu-{}", cpu))));
      if (lock) return std::move(*lock);
    }
    usleep(pause_us);
  }
}

}  // namespace wheelmill::compile
