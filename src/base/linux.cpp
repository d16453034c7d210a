// The Linux implementation of os.hpp.
#include "base/os.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/nsfs.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/files.hpp"

namespace wheelmill::os {
namespace {

// Returns the number of children that it was allowed to kill.
int kill_children() {
  int killed = 0;
  for (const auto& name : list_directory("/proc").value_or(Strings{})) {
    const auto process = parse_integer(name);
    if (!process) continue;
    // The format is "PID (NAME) STATE PARENT ...". The name can contain any character.
    const auto status = read_file(fmt::format("/proc/{}/stat", name)).value_or("");
    const auto words = split_words(std::string_view(status).substr(status.rfind(')') + 1));
    if (words.size() < 2 || parse_integer(words[1]) != getpid()) continue;
    if (kill(static_cast<pid_t>(*process), SIGKILL) == 0) ++killed;
  }
  return killed;
}

std::string overlay_path(std::string path) {
  for (const std::string special : {"\\", ",", ":"})
    path = replace_all(path, special, fmt::format("\\{}", special));
  return path;
}

// A remount must repeat the nosuid, nodev and noexec flags, because a user namespace may not clear them.
Result<> remount_read_only(const std::string& target) {
  struct statvfs status{};
  // statvfs fails if another mount hides this one, or if this user cannot access it.
  if (statvfs(target.c_str(), &status) != 0) return {};
  const auto kept = status.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  if (mount(nullptr, target.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, nullptr) != 0) {
    return fail_errno("write-protect", target);
  }
  return {};
}

// A message of one byte, with room for one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

constexpr const char* default_acl = "system.posix_acl_default";

// The headers of glibc 2.28 lack these. The numbers are the same on every architecture that we build for.
constexpr int open_tree_call = 428;
constexpr int move_mount_call = 429;
constexpr int open_tree_clone_recursive = 0x8001;
constexpr int move_mount_from_descriptor = 4;

}  // namespace

std::string_view name() { return "Linux"; }

Result<std::string> own_program() { return read_link("/proc/self/exe"); }

FileTimes times_of(const struct stat& status) { return {status.st_atim, status.st_mtim, status.st_ctim}; }

Pipe open_pipe() {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {Fd(ends[0]), Fd(ends[1])};
}

Pipe open_socket_pair() {
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd open_socket(int family) { return Fd(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

Fd accept_connection(const Fd& listener) {
  return Fd(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

bool is_own_user(const Fd& peer) {
  ucred who{};
  socklen_t size = sizeof who;
  return getsockopt(peer.get(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 &&
         (who.uid == geteuid() || who.uid == 0);
}

int peer_process(const Fd& peer) {
  ucred who{};
  socklen_t size = sizeof who;
  return getsockopt(peer.get(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 ? who.pid : 0;
}

Result<> send_descriptor(const Fd& socket, int descriptor) {
  DescriptorMessage message;
  const cmsghdr part{
      .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(message.control.data(), &part, sizeof part);
  std::memcpy(&message.control.at(CMSG_LEN(0)), &descriptor, sizeof descriptor);
  if (sendmsg(socket.get(), &message.header, MSG_NOSIGNAL) != 1)
    return fail_errno("send", "a file descriptor");
  return {};
}

Result<Fd> receive_descriptor(const Fd& socket) {
  DescriptorMessage message;
  int descriptor = -1;
  if (recvmsg(socket.get(), &message.header, MSG_CMSG_CLOEXEC) != 1 ||
      message.header.msg_controllen < CMSG_LEN(sizeof descriptor))
    return fail("expected a file descriptor");
  std::memcpy(&descriptor, &message.control.at(CMSG_LEN(0)), sizeof descriptor);
  return Fd(descriptor);
}

// An abstract name does not depend on the length of the job's paths, and no step can remove it.
std::string socket_address(const std::string& name) { return "@" + name; }

std::string short_path(const Fd& directory, const std::string& /*directory_path*/, std::string_view name) {
  return fmt::format("/proc/self/fd/{}/{}", directory.get(), name);
}

int16_t hang_up_event() { return POLLRDHUP; }

// On Linux the kernel has already granted access. Do not call grantpt: before glibc 2.33 it looks up a group,
// which crashes a static program.
bool grant_terminal(const Fd& /*terminal*/) { return true; }

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void end_children() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    // The remaining children belong to root, because a real sudo started them.
    if (kill_children() == 0) return;
    waitpid(-1, nullptr, 0);
  }
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void forbid_new_privileges() { prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); }

Result<bool> enter_mount_namespace() {
  const bool user_namespace = unshare(CLONE_NEWNS) != 0;
  if (user_namespace) {
    TRY(enter_user_namespace(getuid(), getgid()));
    if (unshare(CLONE_NEWNS) != 0) return fail_errno("make", "a mount namespace");
  }
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
    return fail_errno("detach", "the mounts");
  return user_namespace;
}

Result<> enter_user_namespace(uint32_t user, uint32_t group) {
  const auto users = fmt::format("{} {} 1", user, getuid());
  const auto groups = fmt::format("{} {} 1", group, getgid());
  if (unshare(CLONE_NEWUSER) != 0) return fail_errno("make", "a user namespace");
  TRY(write_file("/proc/self/setgroups", "deny"));
  TRY(write_file("/proc/self/uid_map", users));
  return write_file("/proc/self/gid_map", groups);
}

// The filter is written by hand, because not every system has a static libseccomp for the agent.
Result<> ignore_changes_of_owner() {
  std::vector<uint32_t> calls{SYS_fchown,   SYS_fchownat,  SYS_setuid,    SYS_setgid,   SYS_setreuid,
                              SYS_setregid, SYS_setresuid, SYS_setresgid, SYS_setgroups};
#if defined(__x86_64__)
  constexpr uint32_t architecture = AUDIT_ARCH_X86_64;
  calls.insert(calls.end(), {SYS_chown, SYS_lchown});
#elif defined(__aarch64__)
  constexpr uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
#error "name this architecture, and its calls that change an owner"
#endif
  const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0), allow,
                                  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const uint32_t call : calls) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO));  // An errno of 0 means success.
  }
  filter.push_back(allow);
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    return fail_errno("load", "a seccomp filter");
  return {};
}

Strings mount_points() {
  Strings points;
  const auto table = read_file("/proc/self/mounts").value_or("");
  for (const auto line : split_lines(table)) {
    const auto words = split(line, ' ');
    if (words.size() < 2) continue;
    auto point = replace_all(replace_all(replace_all(words[1], "\\040", " "), "\\011", "\t"), "\\012", "\n");
    points.push_back(replace_all(point, "\\134", "\\"));
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

Result<> mount_overlay(const Strings& lower, const std::string& scratch, const std::string& target,
                       bool user_namespace) {
  Strings layers;
  for (const auto& layer : lower) layers.push_back(overlay_path(layer));
  TRY(make_directories(scratch + "/upper"));
  TRY(make_directories(scratch + "/work"));
  const auto options = fmt::format("lowerdir={0},upperdir={1}/upper,workdir={1}/work", join(layers, ":"),
                                   overlay_path(scratch));
  // `volatile` skips every sync, which is useless for temporary files. With `metacopy`, changing a file's
  // metadata does not copy its data. Old kernels support neither option.
  for (const char* extra :
       {user_namespace ? ",userxattr,volatile" : ",metacopy=on,volatile", ",volatile", ""}) {
    if (mount("overlay", target.c_str(), "overlay", 0, (options + extra).c_str()) == 0) return {};
  }
  return fail_errno("overlay", lower.back());
}

Result<> mount_bind(const std::string& source, const std::string& target, bool writable) {
  if (mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) {
    return fail_errno("mount", source);
  }
  if (writable) return {};
  if (!is_directory(source)) return remount_read_only(target);
  for (const auto& point : mount_points()) {
    if (is_within(point, target)) TRY(remount_read_only(point));
  }
  return {};
}

Result<> mount_memory(const std::string& target) {
  if (mount("tmpfs", target.c_str(), "tmpfs", 0, "mode=755") != 0)
    return fail_errno("mount a tmpfs on", target);
  return {};
}

Result<Fd> copy_mounts_of(int process, const std::string& path) {
  const Fd mounts = TRY(open_file(fmt::format("/proc/{}/ns/mnt", process), O_RDONLY));
  // An ordinary user may copy mounts only in the user namespace that owns them. For root this call fails.
  if (const Fd owner(ioctl(mounts.get(), NS_GET_USERNS)); owner) setns(owner.get(), CLONE_NEWUSER);
  if (setns(mounts.get(), CLONE_NEWNS) != 0) return fail_errno("enter", "the job's mount namespace");
  Fd copy(static_cast<int>(
      syscall(open_tree_call, AT_FDCWD, path.c_str(), open_tree_clone_recursive | O_CLOEXEC)));
  if (!copy) return fail_errno("copy the mounts at", path);
  return copy;
}

Result<> attach_mounts(int copy, const std::string& target) {
  if (syscall(move_mount_call, copy, "", AT_FDCWD, target.c_str(), move_mount_from_descriptor) != 0)
    return fail_errno("mount on", target);
  return {};
}

void detach_mounts(const std::string& target) { umount2(target.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW); }

void make_opaque(const std::string& directory) {
  setxattr(directory.c_str(), "user.overlay.opaque", "y", 1, 0);
}

// The ACL is written by hand, because not every system has a static libacl for the agent.
void share_new_files_with_group(const std::string& directory) {
  // Keep an ACL that somebody has already set.
  if (getxattr(directory.c_str(), default_acl, nullptr, 0) > 0) return;
  // The kernel's format: the version, 2, and then a tag, permissions and an unused id for each entry.
  // The entries are user::rwx, group::rwx and other::---.
  constexpr std::array<uint32_t, 7> acl{2, 0x7'0001, UINT32_MAX, 0x7'0004, UINT32_MAX, 0x0'0020, UINT32_MAX};
  setxattr(directory.c_str(), default_acl, acl.data(), sizeof acl, 0);
}

bool keep_new_files_for_owner(const std::string& directory) {
  const auto info = link_info(directory);
  if (!info || info->kind != FileKind::directory || getxattr(directory.c_str(), default_acl, nullptr, 0) > 0)
    return false;
  // The entries are user::rwx, user:OWNER:rwx, group::r-x, mask::rwx and other::r-x.
  const std::array<uint32_t, 11> acl{2,          0x7'0001, UINT32_MAX, 0x7'0002, info->owner, 0x5'0004,
                                     UINT32_MAX, 0x7'0010, UINT32_MAX, 0x5'0020, UINT32_MAX};
  return setxattr(directory.c_str(), default_acl, acl.data(), sizeof acl, 0) == 0;
}

int usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace wheelmill::os
