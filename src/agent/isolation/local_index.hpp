// Chooses what a job may see of a local package index.
//
// A setting such as PIP_FIND_LINKS can name any directory, including a project with its secrets. So a job
// gets only the package files and index pages in that directory.
#pragma once

#include "agent/isolation/network_settings.hpp"

namespace wheelmill::agent {

// Returns the files and directories to show in place of `path`. A directory that holds nothing else is
// returned as one item, so that a large index needs few mounts.
Strings visible_parts(const std::string& path, PathUse use);

}  // namespace wheelmill::agent
