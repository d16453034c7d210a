// The options that a user can set for compiles.
//
// The command line fills this struct, a JobSpec carries it to the job's machine, and environment variables
// carry it to each launcher. All of them pass it on whole. So a new option needs only a field here, and a row
// in app/prepare/compile_flags.cpp if it has a flag. A new field also changes the agent's protocol, so raise
// the version in agent/protocol/protocol.hpp.
//
// The agents for Windows and macOS include this header without linking the library. Keep it plain data.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

namespace wheelmill::compile {

struct Options {
  int cpus = 0;               // How many compiles may run at once. 0 means one for each CPU.
  uint64_t cache_bytes = 0;   // The size limit of the cache. 0 means no limit.
  uint64_t memory_bytes = 0;  // The memory that all compiles may use together. 0 means most of the machine's.
  int verify_percent = 0;     // The percentage of cache hits that are compiled again and compared.

  bool operator==(const Options&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.cpus, self.cache_bytes, self.memory_bytes, self.verify_percent);
  }
  // The environment variable of each field, in the order of `fields`.
  static constexpr std::array variables{"WHEELMILL_CPUS", "WHEELMILL_MAX_BYTES", "WHEELMILL_MEMORY_BYTES",
                                        "WHEELMILL_VERIFY_PERCENT"};
};

}  // namespace wheelmill::compile
