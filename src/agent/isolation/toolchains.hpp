// Finds the user's toolchains, which jobs may use although the rest of the user's files are out of sight.
#pragma once

#include <array>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::agent {

// What a sandbox shows of the machine in any case.
inline constexpr std::array<std::string_view, 10> system_directories{
    "/usr", "/etc", "/var", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"};

bool in_system_directory(std::string_view path);
// The paths of the directories in `directory`.
Strings subdirectories(const std::string& directory);

struct Toolchains {
  Strings path;         // The usable entries of the user's PATH.
  Strings directories;  // The directories and files that their programs need, sorted, none inside another.
  StringMap links;      // Links to programs, in directories that stay hidden: path to target.
  Strings prefixes;     // The top directories of the toolchains.
  Strings python_prefixes;
  StringMap environment;  // What version managers need, since the job has another HOME.
};

// `user` is the user's environment.
Toolchains find_toolchains(const StringMap& user);

}  // namespace wheelmill::agent
