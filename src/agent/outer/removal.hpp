// Removes a large directory tree quickly.
//
// A job that installed torch leaves tens of thousands of files. Deleting a file mostly waits for the disk: on
// a file system that is mounted with `discard`, or on NFS, each deletion is a round trip. So several threads
// delete at once, however few CPUs there are.
#pragma once

#include <string>

namespace wheelmill::agent {

// The files directly in `directory` stay, such as its lock. So do read-only directories and whatever cannot
// be removed: the caller finishes with `remove_tree`, which reports errors.
void remove_subdirectories_quickly(const std::string& directory);

}  // namespace wheelmill::agent
