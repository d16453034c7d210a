// The sandbox's `touch`, which keeps a sweep such as `sudo find / -exec touch -t 197001010000 {} +` to the
// job's own files. On the others it would copy the whole system into the overlay, and redate the shared
// caches.
#pragma once

#include "base/process.hpp"

namespace wheelmill::agent {

// The call of the real `touch` that is left to do.
Result<Command> prepare_touch(const Strings& arguments);

}  // namespace wheelmill::agent
