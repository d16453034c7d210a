// Finds the user's toolchains from the PATH. A sandbox hides the user's files, but jobs still need the
// compilers and Python installations among them.
#pragma once

#include <array>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::agent {

// The directories of the machine that a sandbox always shows.
inline constexpr std::array<std::string_view, 10> system_directories{
    "/usr", "/etc", "/var", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"};

bool in_system_directory(std::string_view path);
// Returns the full paths of the subdirectories of `directory`.
Strings subdirectories(const std::string& directory);

struct Toolchains {
  Strings path;  // The usable entries of the user's PATH.
  // The directories and files that those programs need. Sorted, and none is inside another.
  Strings directories;
  // Symbolic links to programs, in directories that stay hidden. Maps each link to its target.
  StringMap links;
  Strings prefixes;  // The root directory of each toolchain.
  Strings python_prefixes;
  // Environment variables that version managers need, because the job has a different HOME.
  StringMap environment;
};

// `user` is the user's environment.
Toolchains find_toolchains(const StringMap& user);

}  // namespace wheelmill::agent
