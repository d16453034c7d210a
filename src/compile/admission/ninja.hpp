// Raises ninja's -j, so that a build with MAX_JOBS=1 still uses the whole machine.
//
// The ledger decides how many compiles run, but it can only choose among those that ninja has started. A low
// -j may also protect commands that the ledger does not see, such as large links. So -j is raised only when
// ninja has nothing to run but compiles.
#pragma once

#include <string>
#include <string_view>

#include "base/process.hpp"

namespace wheelmill::compile {

// Returns ninja's call with a -j of at least `jobs` if that is safe, and otherwise the same call.
Command raise_ninja_jobs(const Command& ninja, int jobs);
// Like `raise_ninja_jobs`, for a build that shares its work with other machines. Workers see only the files
// whose launchers ninja has started. And a launcher can skip a file that another machine has claimed only if
// there are launchers of further files.
Command offer_whole_queue(const Command& ninja, int cpus);

// The rest is public only for tests.

struct NinjaCall {
  Strings raised;             // The arguments after ninja's name, with each lower -j raised.
  std::string directory;      // From -C.
  bool has_jobs = false;      // The call has a -j.
  bool can_be_listed = true;  // The call builds something, and a dry run would not disturb it.
};
NinjaCall parse_ninja_call(Strings words, int jobs);

// Whether a shell command is exactly one compile that will go through the ledger. `directory` is where the
// command runs.
bool is_admitted_compile(std::string_view command, const std::string& directory,
                         std::string_view search_path);

}  // namespace wheelmill::compile
