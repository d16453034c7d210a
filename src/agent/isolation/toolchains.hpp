// Finds the user's toolchains, which jobs may use although the rest of the user's files are out of sight.
#pragma once

#include <array>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::agent {

// What a sandbox shows of the machine in any case.
inline constexpr std::array<std::string_view, 10> system_folders{
    "/usr", "/etc", "/var", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"};

bool in_system_folder(std::string_view path);

struct Toolchains {
  Strings path;     // The usable entries of the user's PATH.
  Strings folders;  // All that their programs need, sorted, none inside another.
  Strings python_prefixes;
  StringMap environment;  // What version managers need, since the job has another HOME.
};

// `user` is the user's environment.
Toolchains find_toolchains(const StringMap& user);

}  // namespace wheelmill::agent
