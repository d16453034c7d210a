// Converts paths, quotes command lines and matches file names by the rules of Windows. These functions make
// no system calls, so both the engine and the Windows agent can use them.
//
// Inside wheelmill, a Windows path is written as in a file URL: `/C:/a/b`. This lets the path functions of
// files.hpp and glob.hpp work on every system.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill {

// Converts `/C:/a/b` to `C:\a\b`. Other text is returned unchanged.
std::string to_windows_path(std::string_view text);
// Converts `C:\a\b` to `/C:/a/b`, and `a\b` to `a/b`. It also accepts several lines of glob patterns.
std::string from_windows_paths(std::string_view lines);

// Quotes the arguments so that Microsoft's C runtime splits the line into the same arguments.
std::string windows_command_line(const Strings& arguments);

// Like fnmatch with FNM_CASEFOLD, but without character classes such as `[[:digit:]]`.
bool matches_name_in_any_case(std::string_view pattern, std::string_view name);

}  // namespace wheelmill
