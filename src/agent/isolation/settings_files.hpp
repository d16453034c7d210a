// The files of the system and of toolchains in which package managers keep index and proxy settings.
//
// A job sees these files because it sees the directories around them, so their credentials must be removed
// or masked like those in the user's own settings.
#pragma once

#include "agent/isolation/toolchains.hpp"

namespace wheelmill::agent {

// The files that exist, sorted. A file that is reached through a link is also listed under its real path.
Strings find_settings_files(const Toolchains& toolchains);

// Empty for a file that cannot be read, or that is too large to hold settings.
std::string read_settings_file(const std::string& path);

}  // namespace wheelmill::agent
