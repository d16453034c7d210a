// A replacement for `touch` inside a sandbox. It limits a bulk call such as `sudo find / -exec touch -t
// 197001010000 {} +` to the job's own files. Otherwise the call would copy the whole system into the overlay
// and change the timestamps in the shared caches.
#pragma once

#include "base/process.hpp"

namespace wheelmill::agent {

// Returns the command for the real `touch`, without the files that must be skipped.
Result<Command> prepare_touch(const Strings& arguments);

}  // namespace wheelmill::agent
