// How a job, or `wheelmill exec`, turns on the compile cache for a build.
//
// The build starts the launchers, so wheelmill cannot give them arguments. Their settings travel in
// environment variables instead, which every process of the build inherits.
#pragma once

#include <string>

#include "base/text.hpp"
#include "compile/options.hpp"

namespace wheelmill::compile {

// Every path is absolute, and is written as the job sees it.
struct Settings {
  std::string hook;      // The preloaded library.
  std::string launcher;  // The program that the hook starts, as `LAUNCHER compile ...`.
  std::string objects;   // The cache directory. Any number of jobs and machines may share it.
  std::string ledger;    // The directory that tracks this machine's busy CPUs and memory.
  std::string log;       // The file to which each compile appends its Record.
  Options options;       // Pass them through `fit_to_machine` first.
  std::string helper;    // The address of the helper's socket. It is empty if there is no remote store.
  std::string scope;     // Which results the build may use. See storage/scoped_storage.hpp.
  std::string pool;      // The address of the pool's socket. It is empty without --compile-on.
  bool sees_whole_queue = false;  // The launcher sets this for the compiles that ninja starts all at once.

  // The directory that caches the digests of this machine's files. It is empty if there is no ledger.
  std::string digest_cache() const { return ledger.empty() ? "" : ledger + "/digests"; }
};

inline constexpr const char* helper_variable = "WHEELMILL_HELPER";
inline constexpr const char* pool_variable = "WHEELMILL_POOL";
inline constexpr const char* scope_variable = "WHEELMILL_LOCAL_SCOPE";
inline constexpr const char* whole_queue_variable = "WHEELMILL_WHOLE_QUEUE";

// Returns the environment variables that turn on the cache. LD_PRELOAD names only the hook, so the caller
// must add any libraries that the build itself preloads.
StringMap environment(const Settings& settings);
// The reverse of `environment`. A missing or invalid number counts as 0, but there is always at least one
// CPU.
Settings read_settings(const StringMap& variables);

}  // namespace wheelmill::compile
