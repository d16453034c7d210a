#include "compile/workers/confinement.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::compile {
namespace {

// These are spelled out, because the headers that a release is built with are older than Landlock. The
// numbers of the newer system calls are the same on every architecture.
constexpr long landlock_create_ruleset = 444;
constexpr long landlock_add_rule = 445;
constexpr long landlock_restrict_self = 446;
constexpr uint32_t first_new_call = 424;

constexpr uint64_t execute_right = 1U << 0U;
constexpr uint64_t write_right = 1U << 1U;
constexpr uint64_t read_right = 1U << 2U;
constexpr uint64_t list_right = 1U << 3U;
constexpr uint64_t first_version_rights = (1U << 13U) - 1;

struct __attribute__((packed)) PathRule {
  uint64_t rights;
  int32_t descriptor;
};

void allow_path(const Fd& ruleset, const std::string& path, uint64_t rights) {
  constexpr int path_beneath = 1;
  const auto file = open_file(path, O_PATH);
  if (!file) return;
  const PathRule rule{is_directory(path) ? rights : rights & (execute_right | write_right | read_right),
                      file->get()};
  syscall(landlock_add_rule, ruleset.get(), path_beneath, &rule, 0);
}

Result<> confine_files(const std::string& writable, const std::string& tool_directory) {
  const uint64_t handled = first_version_rights;
  const Fd ruleset(static_cast<int>(syscall(landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) return fail_errno("make", "a Landlock ruleset");
  allow_path(ruleset, writable, handled);
  allow_path(ruleset, "/dev/null", read_right | write_right);
  for (const std::string& path : Strings{tool_directory, "/usr", "/lib", "/lib64", "/nix/store"})
    allow_path(ruleset, path, execute_right | read_right | list_right);
  for (const char* path : {"/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/proc/meminfo",
                           "/proc/cpuinfo", "/proc/sys/vm", "/sys/devices/system/cpu"})
    allow_path(ruleset, path, read_right | list_right);
  if (syscall(landlock_restrict_self, ruleset.get(), 0) != 0)
    return fail_errno("enter", "a Landlock ruleset");
  return {};
}

// Refuses what Landlock's first version does not cover: sockets, other processes, and the metadata of files.
Result<> confine_calls() {
  std::vector<uint32_t> refused{SYS_socket,   SYS_ptrace,      SYS_process_vm_readv, SYS_process_vm_writev,
                                SYS_kill,     SYS_tkill,       SYS_rt_sigqueueinfo,  SYS_rt_tgsigqueueinfo,
                                SYS_truncate, SYS_fchmodat,    SYS_fchownat,         SYS_utimensat,
                                SYS_setxattr, SYS_lsetxattr,   SYS_removexattr,      SYS_lremovexattr,
                                SYS_keyctl,   SYS_request_key, SYS_add_key,          SYS_unshare};
#if defined(__x86_64__)
  constexpr uint32_t own_architecture = AUDIT_ARCH_X86_64;
  refused.insert(refused.end(), {SYS_fork, SYS_vfork, SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes,
                                 SYS_futimesat});
#else
  constexpr uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#endif
  const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
  const sock_filter load_first_argument = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args));
  std::vector<sock_filter> filter{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, own_architecture, 1, 0), refuse,
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      // The newer calls, such as io_uring and clone3, look absent. libc then uses the older ones.
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_new_call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      // The tool may start threads, and signal itself.
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 4), load_first_argument,
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1), allow, refuse,
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_tgkill, 0, 4), load_first_argument,
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<uint32_t>(getpid()), 0, 1), allow, refuse};
  for (const uint32_t call : refused)
    filter.insert(filter.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), refuse});
  filter.push_back(allow);
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  // EINVAL means that the kernel, or an emulator, has no seccomp.
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0 && errno != EINVAL)
    return fail_errno("load", "a seccomp filter");
  return {};
}

}  // namespace

bool can_confine_files() {
  constexpr int ask_for_version = 1;
  return syscall(landlock_create_ruleset, nullptr, 0, ask_for_version) > 0;
}

Error run_confined(const std::string& writable, const Strings& arguments) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  auto confined = can_confine_files() ? confine_files(writable, parent_path(arguments.front())) : Result<>{};
  if (confined) confined = confine_calls();
  if (!confined) return confined.error();
  // A new program counts as busy for a moment, if the worker forked while it was writing that program.
  for (int attempt = 0;; ++attempt, usleep(10'000)) {
    auto error = replace_process({arguments});
    if (error.system_code != ETXTBSY || attempt == 100) return error;
  }
}

}  // namespace wheelmill::compile
