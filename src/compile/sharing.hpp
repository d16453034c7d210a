// Shared compilation as the engine sees it: switching it on for a job, and looking after its cache.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {

// Every path is absolute, and as the job sees it.
struct Settings {
  std::string hook;           // The preloaded library.
  std::string launcher;       // The program that the hook starts, as `LAUNCHER compile ...`.
  std::string objects;        // The cache. Any number of jobs and machines may share the directory.
  std::string ledger;         // A directory for this machine, whose file locks count the busy CPUs.
  std::string log;            // The file to which each compile appends its Record.
  int cpus = 1;               // How many compiles may run at once on this machine.
  uint64_t max_bytes = 0;     // The size that the cache is kept to; 0 for no limit.
  uint64_t memory_bytes = 0;  // What this machine's compiles may use together; see `memory_limit`.
  int verify_percent = 0;     // The share of the hits that are compiled again and compared.
};

// What compiles may use: `wanted`, unless that is 0 or more than nine tenths of what the machine and this
// process's cgroups allow. Ask outside a sandbox, which may hide the cgroups.
uint64_t memory_limit(uint64_t wanted = 0);
// How many compiles can run at once, by this process's CPU affinity and its cgroups' CPU quota.
int cpu_limit();
// Whether a compile is waiting for a CPU or for memory, so that a new one would queue behind it. It takes a
// few system calls and never waits.
bool is_saturated(const std::string& ledger);

// The variables that switch sharing on. LD_PRELOAD names the hook alone: the caller adds a step's own.
StringMap environment(const Settings& settings);
// The settings that `environment` put into these variables.
Settings read_settings(const StringMap& variables);

struct CacheStats {
  uint64_t entries = 0;  // Whole objects.
  uint64_t bytes = 0;    // Of these, of their phases and of the notes about them.
};

// What the cache holds. A directory that does not exist holds nothing.
Result<CacheStats> stats(const std::string& objects);
// Removes the entries used longest ago until at most `max_bytes` remain, so 0 empties the cache, and those
// unused for longer than `max_age_seconds`. Says what it removed. Safe while compiles run.
Result<CacheStats> evict(const std::string& objects, uint64_t max_bytes,
                         std::optional<int64_t> max_age_seconds = std::nullopt);

}  // namespace wheelmill::compile
