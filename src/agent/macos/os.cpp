// Implements base/os.hpp for macOS.
#include "base/os.hpp"

#include <fcntl.h>
#include <mach-o/dyld.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/files.hpp"

namespace wheelmill::os {
namespace {

// macOS cannot set close-on-exec when it creates a pipe or a socket, so the flag is set afterwards.
Fd closing_on_exec(int fd) {
  if (fd >= 0) fcntl(fd, F_SETFD, FD_CLOEXEC);
  return Fd(fd);
}

Failure no_sandbox() {
  return fail("macOS has no sandbox")
      .help("if you have read the workflow, set `sandbox = false` for this runner");
}

}  // namespace

std::string_view name() { return "macOS"; }

Result<std::string> own_program() {
  std::array<char, PATH_MAX> path{};
  uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0) return fail("the agent's path is too long");
  return real_path(path.data());
}

FileTimes times_of(const struct stat& status) {
  return {status.st_atimespec, status.st_mtimespec, status.st_ctimespec};
}

Pipe open_pipe() {
  std::array ends{-1, -1};
  if (pipe(ends.data()) != 0) return {};
  return {closing_on_exec(ends[0]), closing_on_exec(ends[1])};
}

Pipe open_socket_pair() {
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return {};
  return {closing_on_exec(ends[0]), closing_on_exec(ends[1])};
}

Fd open_socket(int family) { return closing_on_exec(socket(family, SOCK_STREAM, 0)); }

Fd accept_connection(const Fd& listener) {
  Fd peer = closing_on_exec(accept(listener.get(), nullptr, nullptr));
  if (peer) fcntl(peer.get(), F_SETFL, 0);  // Clear O_NONBLOCK, which is inherited from the listener.
  return peer;
}

bool is_own_user(const Fd& peer) {
  uid_t user = 0;
  gid_t group = 0;
  return getpeereid(peer.get(), &user, &group) == 0 && (user == geteuid() || user == 0);
}

// Only a job's docker calls need these, and a job on macOS gets none.
int peer_process(const Fd& /*peer*/) { return 0; }
Result<> send_descriptor(const Fd& /*socket*/, int /*descriptor*/) { return no_sandbox(); }
Result<Fd> receive_descriptor(const Fd& /*socket*/) { return no_sandbox(); }

std::string socket_address(const std::string& name) { return "/tmp/" + name; }

std::string short_path(const Fd& /*directory*/, const std::string& directory_path, std::string_view name) {
  return join_path(directory_path, name);
}

int16_t hang_up_event() { return POLLHUP; }

bool grant_terminal(const Fd& terminal) { return grantpt(terminal.get()) == 0; }

// These do nothing on macOS: launchd adopts all orphans, and a process cannot give up the use of sudo.
void adopt_orphans() {}
void end_children() {}
void die_with_parent() {}
void forbid_new_privileges() {}

Result<bool> enter_mount_namespace() { return no_sandbox(); }
Result<> enter_user_namespace(uint32_t /*user*/, uint32_t /*group*/) { return no_sandbox(); }
Result<> ignore_changes_of_owner() { return no_sandbox(); }
Strings mount_points() { return {}; }

Result<> mount_overlay(const Strings& /*lower*/, const std::string& /*scratch*/,
                       const std::string& /*target*/, bool /*user_namespace*/) {
  return no_sandbox();
}

Result<> mount_bind(const std::string& /*source*/, const std::string& /*target*/, bool /*writable*/) {
  return no_sandbox();
}

Result<> mount_memory(const std::string& /*target*/) { return no_sandbox(); }
Result<Fd> copy_mounts_of(int /*process*/, const std::string& /*path*/) { return no_sandbox(); }
Result<> attach_mounts(int /*copy*/, const std::string& /*target*/) { return no_sandbox(); }
void detach_mounts(const std::string& /*target*/) {}
bool keep_new_files_for_owner(const std::string& /*directory*/) { return false; }
void make_opaque(const std::string& /*directory*/) {}
void share_new_files_with_group(const std::string& /*directory*/) {}

int usable_cpus() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

}  // namespace wheelmill::os
