// Removes a large directory tree quickly.
//
// A job that installed torch leaves tens of thousands of files. Deleting a file mostly waits for the disk: on
// a file system that is mounted with `discard`, or on NFS, each deletion is a round trip. So several threads
// delete at once, however few CPUs there are.
#pragma once

#include <string>

namespace wheelmill::agent {

// Does not remove the files directly in `directory`, such as its lock, or read-only directories. Errors are
// ignored. The caller finishes with `remove_tree`, which reports them.
void remove_subdirectories_quickly(const std::string& directory);

}  // namespace wheelmill::agent
