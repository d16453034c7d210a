// Tells `cache gc` which files to treat as wheels. Workflows often pack their wheels into an archive before
// they upload them, and that archive is then the only copy.
#pragma once

#include <string>

namespace wheelmill::app {

// Whether the file is a wheel, or an archive that lists a wheel or another archive. An archive that cannot be
// listed counts too, because keeping it is the safe mistake.
bool may_hold_wheel(const std::string& path);

}  // namespace wheelmill::app
