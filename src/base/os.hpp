// Every call of `base` and the agent that is not POSIX's. linux.cpp has them, and agent/macos/os.cpp those
// that macOS has a match for.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill::os {

// As `runner.os`.
std::string_view name();
// The absolute path of this program.
Result<std::string> own_program();

struct FileTimes {
  timespec accessed;
  timespec modified;
  timespec changed;
};
FileTimes times_of(const struct stat& status);

// These close on exec, and are empty on failure. Sockets are streams.
Pipe open_pipe();
Pipe open_socket_pair();
Fd open_socket(int family);
Fd accept_connection(const Fd& listener);

// Whether the other end of a Unix socket is this user's, or root's.
bool is_own_user(const Fd& peer);
// An address for a Unix socket of the job. An "@" at its start stands for the abstract namespace.
std::string socket_address(const std::string& name);
// A path to a file in an open directory that is short enough for a socket's address, where there can be one.
std::string short_path(const Fd& directory, const std::string& directory_path, std::string_view name);
// What to ask of poll, to hear only that a stream's other end has gone.
int16_t hang_up_event();

// As grantpt.
bool grant_terminal(const Fd& terminal);

// Makes orphaned descendants this process's children.
void adopt_orphans();
// Kills and reaps children until there are none. After adopt_orphans, that is every descendant.
void end_children();
// Kills this process when its parent dies.
void die_with_parent();
// Makes set-user-id programs, sudo among them, powerless here and below.
void forbid_new_privileges();

// Gives this process mounts of its own. True when that took a user namespace.
Result<bool> enter_mount_namespace();
// Enters a user namespace in which the present user has this id.
Result<> enter_user_namespace(uint32_t user, uint32_t group);
// Makes calls that change owners or ids succeed and do nothing, here and below.
Result<> ignore_changes_of_owner();

Strings mount_points();
// The first of `lower` lies on top. `scratch` takes the changes.
Result<> mount_overlay(const Strings& lower, const std::string& scratch, const std::string& target,
                       bool user_namespace);
Result<> mount_bind(const std::string& source, const std::string& target, bool writable);
Result<> mount_memory(const std::string& target);
// Marks a directory of an overlay's layer as hiding the layers below, in a user namespace.
void make_opaque(const std::string& directory);
// Sets a default ACL on a directory, so that its group may read and write all new files whatever the umask.
// It does nothing on a file system without POSIX ACLs.
void share_new_files_with_group(const std::string& directory);

int usable_cpus();

}  // namespace wheelmill::os
