// How Windows spells paths, command lines and names. It is text alone, so both the engine and the Windows
// agent use it.
//
// Inside wheelmill a Windows path is written as in a file URL, `/C:/a/b`, so that files.hpp's and glob.hpp's
// functions of paths serve every system.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill {

// `/C:/a/b` as `C:\a\b`. Other text stays as it is.
std::string to_windows_path(std::string_view text);
// `C:\a\b` as `/C:/a/b`, and `a\b` as `a/b`. It also takes glob.hpp's lines of patterns.
std::string from_windows_paths(std::string_view lines);

// The line that a program's runtime splits into these arguments again.
std::string windows_command_line(const Strings& arguments);

// As fnmatch with FNM_CASEFOLD, without classes such as `[[:digit:]]`.
bool matches_name_in_any_case(std::string_view pattern, std::string_view name);

}  // namespace wheelmill
