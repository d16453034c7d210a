// Keeps what wheelmill stores from the machine's other users, and lets a group share a cache on purpose.
//
// The top directory gets mode 0700, and the files in it keep their usual modes. So one call also closes what
// was stored earlier, and a container that runs as another user can read the caches that are mounted into it.
//
// A top directory that is group-writable and has the setgid bit is a shared cache. The setting is in the file
// system, so it holds for every user and on every host that mounts it. Only the object cache and the
// machine's queues are shared. Everything else goes into a private directory, `user-UID`.
//
// Failures are ignored here: a read-only disk or one without modes must stay usable, and a directory that
// cannot be made is reported by the code that first writes to it.
#pragma once

#include <string>

namespace wheelmill::agent {

bool is_shared_cache(const std::string& directory);
// The directory that holds the shared parts. Without a shared cache, this is `own_directory` itself.
std::string common_directory_of(const std::string& own_directory);

// Removes the access of the group and of others, if the directory is this user's.
void close_to_others(const std::string& directory);

// Makes the cache directory and sets its permissions. Returns the directory for this user's files, which may
// be passed in again.
std::string secure_cache_directory(const std::string& directory);
// The same for `runs` or `releases` in the state directory. Returns the path of that part.
std::string secure_state_directory(const std::string& directory, const std::string& part);

}  // namespace wheelmill::agent
