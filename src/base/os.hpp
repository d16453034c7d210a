// The system calls outside POSIX that `base` and the agent need.
//
// They are collected here so that the other files stay portable. linux.cpp implements all of them, and
// agent/macos/os.cpp implements those that macOS has an equivalent for.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill::os {

// The system's name, as in `runner.os`.
std::string_view name();
// The absolute path of this program.
Result<std::string> own_program();

struct FileTimes {
  timespec accessed;
  timespec modified;
  timespec changed;
};
FileTimes times_of(const struct stat& status);

// These descriptors are closed on exec. On failure they are empty. The sockets are stream sockets.
Pipe open_pipe();
Pipe open_socket_pair();
Fd open_socket(int family);
Fd accept_connection(const Fd& listener);

// Whether the process at the other end of a Unix socket belongs to this user or to root.
bool is_own_user(const Fd& peer);
// The id of the process at the other end of a Unix socket, or 0 if it is not known.
int peer_process(const Fd& peer);
// Passes one descriptor through a Unix socket.
Result<> send_descriptor(const Fd& socket, int descriptor);
Result<Fd> receive_descriptor(const Fd& socket);
// Returns an address for one of the job's Unix sockets. A leading "@" means the abstract namespace.
std::string socket_address(const std::string& name);
// Returns a path to a file in an open directory. If the system allows it, the path is short enough for a
// socket address.
std::string short_path(const Fd& directory, const std::string& directory_path, std::string_view name);
// The poll event that reports only that the other end of a stream has closed.
int16_t hang_up_event();

// Does the work of grantpt(3).
bool grant_terminal(const Fd& terminal);

// Makes orphaned descendants this process's children.
void adopt_orphans();
// Kills and reaps children until none are left. After `adopt_orphans`, this ends every descendant.
void end_children();
// Kills this process when its parent dies.
void die_with_parent();
// Stops set-user-id programs, such as sudo, from gaining privileges in this process and its descendants.
void forbid_new_privileges();

// Gives this process its own mount namespace. Returns true if that also required a user namespace.
Result<bool> enter_mount_namespace();
// Enters a user namespace in which the current user and group have the given ids.
Result<> enter_user_namespace(uint32_t user, uint32_t group);
// Makes system calls that change owners or ids succeed without effect, in this process and its descendants.
Result<> ignore_changes_of_owner();

Strings mount_points();
// The first directory in `lower` is the top layer. Changes are written to `scratch`.
Result<> mount_overlay(const Strings& lower, const std::string& scratch, const std::string& target,
                       bool user_namespace);
Result<> mount_bind(const std::string& source, const std::string& target, bool writable);
Result<> mount_memory(const std::string& target);
// Returns a detached copy of the mounts at `path`, as another process sees them. This process is left in the
// other's namespaces, so it must have one thread, and should then exit.
Result<Fd> copy_mounts_of(int process, const std::string& path);
Result<> attach_mounts(int copy, const std::string& target);
void detach_mounts(const std::string& target);
// Makes a directory in an overlay layer hide the layers below it. For use in a user namespace.
void make_opaque(const std::string& directory);
// Sets a default ACL on a directory, so that its group may read and write all new files whatever the umask.
// It does nothing on a file system without POSIX ACLs.
void share_new_files_with_group(const std::string& directory);
// Sets a default ACL on a directory, so that its owner may change and remove the files that root makes in it.
// Returns false if it already has a default ACL, or cannot have one.
bool keep_new_files_for_owner(const std::string& directory);

int usable_cpus();

}  // namespace wheelmill::os
