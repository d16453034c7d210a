// The rules of admission: which waiting compile starts next, and which running compile must stop.
//
// Every launcher applies these rules to the same table of claims, so they agree without a server. ledger.hpp
// stores the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wheelmill::compile {

enum class ClaimState : uint64_t {
  none,
  waiting,
  running,
  suspended,  // Its process is stopped. It holds no CPU, but the memory that it uses still counts.
};

// One row of the table. It is stored as it is in memory, so every field has eight bytes.
struct Claim {
  ClaimState state = ClaimState::none;
  uint64_t bytes = 0;      // The memory that is reserved for the compile.
  uint64_t used = 0;       // The memory that the compile used when it was last measured.
  int64_t since_ns = 0;    // When the compile became the first of its queue, or began to run.
  uint64_t can_yield = 0;  // The compile can be stopped to free memory.
  uint64_t cpus = 1;
  uint64_t cpu_limit = 1;  // The --cpus of its build.
  uint64_t build = 0;      // The same number for all compiles of one job, or of one `exec`.
  uint64_t is_short = 0;
  uint64_t has_begun = 0;  // An earlier step of the same compiler call has run.
  int64_t alive_ns = 0;    // The time of the launcher's last heartbeat.
};

enum class Admission { start, wait_for_cpu, wait_for_memory };

// Decides whether the waiting claim `claims[own]` may start. The build that holds the fewest CPUs goes first.
// After that, short compiles and calls that have already run a step go first.
//
// A build that holds no CPU may also run one short compile beyond the CPU limit while long compiles are
// running. Otherwise each of CMake's dozens of probes would wait for a kernel to finish.
Admission admit(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes, int64_t now_ns);

// Whether the running claim `claims[own]` still fits after it has changed its size.
bool fits_after_resize(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes);

// Whether the compile with `claims[own]` must stop, so that all compiles together stay within the memory
// limit. The youngest stop first, and the oldest never does.
bool must_yield(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes);

}  // namespace wheelmill::compile
