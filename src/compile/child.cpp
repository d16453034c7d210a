#include "compile/child.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/fd.hpp"

namespace wheelmill::compile {
namespace {

Result<int> run(const Command& command, Streams streams) {
  const pid_t launcher = getpid();
  const pid_t child = fork();
  if (child < 0) return fail_errno("start", command.arguments.front());
  if (child > 0) return wait_for(child);

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() == launcher) {
    dup2(streams.input, STDIN_FILENO);
    dup2(streams.output, STDOUT_FILENO);
    dup2(streams.error, STDERR_FILENO);
    best_effort(write_all(STDERR_FILENO, render(replace_process(command))));
  }
  _exit(127);
}

// Unlike a pipe, it never makes the writer wait; unlike a temporary file, a kill leaves nothing behind.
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

}  // namespace

Result<int> run_child(const Command& command) { return run(command, {}); }

Result<Captured> capture_child(const Command& command, std::string_view input) {
  const Fd in = TRY(memory_file(input));
  const Fd out = TRY(memory_file());
  const Fd err = TRY(memory_file());
  Captured captured;
  captured.status = TRY(run(command, {in.get(), out.get(), err.get()}));
  captured.output = TRY(contents_of(out));
  captured.error = TRY(contents_of(err));
  return captured;
}

Command with_arguments(const Command& command, const Strings& arguments) {
  Command changed = command;
  changed.arguments.resize(1);
  changed.arguments.insert(changed.arguments.end(), arguments.begin(), arguments.end());
  return changed;
}

}  // namespace wheelmill::compile
