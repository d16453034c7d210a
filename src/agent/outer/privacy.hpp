// Hides wheelmill's files from the machine's other users, and lets a group choose to share a cache.
//
// The top directory gets mode 0700, and the files in it keep their usual modes. So one chmod also protects
// files that were stored earlier, and a container that runs as another user can still read the caches that
// are mounted into it.
//
// A top directory that is group-writable and has the setgid bit is a shared cache. This setting is in the
// file system, so it applies to every user and every host that mounts it. Only the object cache and the
// machine's queues are shared. Everything else goes into a private directory, `user-UID`.
//
// These functions ignore errors, because a read-only disk or a disk without file modes must stay usable. If a
// directory cannot be created, the code that first writes to it reports the error.
#pragma once

#include <string>

namespace wheelmill::agent {

bool is_own_directory(const std::string& path);
bool is_shared_cache(const std::string& directory);
// Returns the directory that holds the shared parts. Without a shared cache, this is `own_directory` itself.
std::string common_directory_of(const std::string& own_directory);

// Removes all permissions for group and others, if this user owns the directory.
void close_to_others(const std::string& directory);

// Creates the cache directory and sets its permissions. Returns the directory for this user's files. It is
// safe to call this function again with that result.
std::string secure_cache_directory(const std::string& directory);
// Like `secure_cache_directory`, for the `runs` or `releases` part of the state directory. Returns the path
// of that part.
std::string secure_state_directory(const std::string& directory, const std::string& part);

}  // namespace wheelmill::agent
