#include "compile/child.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/files.hpp"
#include "compile/heartbeat.hpp"
#include "compile/process_tree.hpp"

namespace wheelmill::compile {
namespace {

// How often a child's memory is measured. Each measurement takes about a third of a millisecond.
constexpr double watch_seconds = 0.1;

Result<int> start_child(const Command& command, Streams streams) {
  const pid_t launcher = getpid();
  const pid_t child = fork();
  if (child < 0) return fail_errno("start", command.arguments.front());
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == launcher) {
    // When memory runs out, the kernel should kill a compile and not the build, because a compile can be run
    // again.
    best_effort(append_to_file("/proc/self/oom_score_adj", "500"));
    dup2(streams.input, STDIN_FILENO);
    dup2(streams.output, STDOUT_FILENO);
    dup2(streams.error, STDERR_FILENO);
    best_effort(write_all(STDERR_FILENO, render(replace_process(command))));
  }
  _exit(127);
}

// A file in memory is used because a pipe can block the writer, and a temporary file is left behind if the
// launcher is killed.
Result<Fd> memory_file(std::string_view contents = {}) {
  Fd file(memfd_create("wheelmill", MFD_CLOEXEC));
  if (!file) return fail_errno("make", "a file in memory");
  TRY(write_all(file.get(), contents));
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

Result<std::string> contents_of(const Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

uint64_t cpu_milliseconds_in(const rusage& usage) {
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

uint64_t cpu_milliseconds_of(int whom) {
  rusage usage{};
  getrusage(whom, &usage);
  return cpu_milliseconds_in(usage);
}

}  // namespace

uint64_t own_cpu_milliseconds() { return cpu_milliseconds_of(RUSAGE_SELF); }

uint64_t children_cpu_milliseconds() { return cpu_milliseconds_of(RUSAGE_CHILDREN); }

Result<int> run_child(const Command& command) { return wait_for(TRY(start_child(command, {}))); }

Result<Captured> capture_child(const Command& command, std::string_view input) {
  const Fd in = TRY(memory_file(input));
  const Fd out = TRY(memory_file());
  const Fd err = TRY(memory_file());
  Captured captured;
  captured.status = TRY(wait_for(TRY(start_child(command, {in.get(), out.get(), err.get()}))));
  captured.output = TRY(contents_of(out));
  captured.error = TRY(contents_of(err));
  return captured;
}

Result<Watched> watch_child(const Command& command, const std::function<bool(uint64_t bytes)>& may_continue) {
  const Fd in = TRY(memory_file());
  const Fd out = TRY(memory_file());
  const Fd err = TRY(memory_file());
  const int child = TRY(start_child(command, {in.get(), out.get(), err.get()}));
  Watched watched;
  {
    const auto watcher = repeat_every(watch_seconds, [&] {
      const auto tree = process_tree(child);
      const uint64_t bytes = resident_bytes(tree);
      watched.peak_bytes = std::max(watched.peak_bytes, bytes);
      watched.was_stopped = watched.was_stopped || !may_continue(bytes);
      if (!watched.was_stopped) return;
      // SIGTERM lets a compiler driver remove its temporary files. SIGKILL would not.
      for (const int process : tree) kill(process, SIGTERM);
    });
    // The child is not reaped yet, because the watcher may still use its process id.
    siginfo_t ending{};
    while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child) return fail_errno("wait for", command.arguments.front());
  watched.peak_bytes = std::max(watched.peak_bytes, static_cast<uint64_t>(usage.ru_maxrss) * 1024);
  watched.cpu_milliseconds = cpu_milliseconds_in(usage);
  watched.captured = {.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                      .output = TRY(contents_of(out)),
                      .error = TRY(contents_of(err))};
  return watched;
}

Command with_arguments(const Command& command, const Strings& arguments) {
  Command changed = command;
  changed.arguments.resize(1);
  changed.arguments.insert(changed.arguments.end(), arguments.begin(), arguments.end());
  return changed;
}

}  // namespace wheelmill::compile
