// Tells a toolchain from a project of the user's. Both can have `bin` and `lib`, but a project also holds
// source code and secrets, which no job may see.
#pragma once

#include "base/text.hpp"

namespace wheelmill::agent {

// Whether the directory is the top of a git, Mercurial, Subversion or Jujutsu checkout.
bool is_checkout(const std::string& directory);
// Whether it is a checkout, or has a file such as `.env` or `pyproject.toml`.
bool is_project(const std::string& directory);

// The entries of `prefix` that its programs need: "" for the whole directory, and none if it is no toolchain.
// `in_checkout` says that a directory above it is a checkout.
Strings toolchain_parts(const std::string& prefix, bool in_checkout);

}  // namespace wheelmill::agent
