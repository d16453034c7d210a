// Finds the system and toolchain files in which package managers keep index and proxy settings.
//
// A job can read these files because it sees the directories around them. So their credentials must be
// removed or masked, like those in the user's own settings.
#pragma once

#include "agent/isolation/toolchains.hpp"

namespace wheelmill::agent {

// Returns the existing files, sorted. A file behind a symbolic link is also listed under its real path.
Strings find_settings_files(const Toolchains& toolchains);

// Returns "" if the file is unreadable or too large to be a settings file.
std::string read_settings_file(const std::string& path);

}  // namespace wheelmill::agent
