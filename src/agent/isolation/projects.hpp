// Tells a toolchain from one of the user's projects. Both can have `bin` and `lib`, but a project also holds
// source code and secrets, which no job may see.
#pragma once

#include "base/text.hpp"

namespace wheelmill::agent {

// Whether the directory is the root of a git, Mercurial, Subversion or Jujutsu checkout.
bool is_checkout(const std::string& directory);
// Whether the directory is a checkout or has a file such as `.env` or `pyproject.toml`.
bool is_project(const std::string& directory);

// Returns the entries of `prefix` that its programs need. The entry "" means the whole directory. An empty
// list means that `prefix` is not a toolchain. `in_checkout` says whether `prefix` is inside a checkout.
Strings toolchain_parts(const std::string& prefix, bool in_checkout);

}  // namespace wheelmill::agent
