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

// The rest is public only for tests.

struct NinjaCall {
  Strings raised;         // The arguments after ninja's name, with each lower -j raised.
  std::string directory;  // From -C.
};
NinjaCall parse_ninja_call(Strings words, int jobs);

// Whether a shell command is exactly one compile that will go through the ledger. `directory` is where the
// command runs.
bool is_admitted_compile(std::string_view command, const std::string& directory,
                         std::string_view search_path);

}  // namespace wheelmill::compile
