#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/files.hpp"
#include "base/os.hpp"

extern char** environ;  // POSIX leaves its declaration to the program.

namespace wheelmill {
namespace {

// A command in the form that exec takes.
struct Prepared {
  std::string program;
  Strings arguments;
  Strings variables;
};

std::vector<char*> pointers(Strings& strings) {
  std::vector<char*> list;
  list.reserve(strings.size() + 1);
  for (auto& text : strings) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

Result<Prepared> prepare(const Command& command) {
  if (command.arguments.empty()) return fail("cannot run an empty command");
  const auto environment = command.environment ? *command.environment : current_environment();
  const auto& name = command.program.empty() ? command.arguments.front() : command.program;
  const auto program = find_program(name, value_or(environment, "PATH", "/usr/bin:/bin"));
  if (!program) return fail("cannot run {}: it is not on the PATH", name);
  if (!command.directory.empty() && !is_directory(command.directory)) {
    return fail("cannot run {} in {}: there is no such directory", name, command.directory);
  }
  Prepared prepared{*program, command.arguments, {}};
  for (const auto& [key, value] : environment) prepared.variables.push_back(fmt::format("{}={}", key, value));
  return prepared;
}

// Replaces posix_spawn, which cannot change the working directory before glibc 2.29.
struct Launch {
  const char* program;
  char* const* arguments;
  char* const* variables;
  const char* directory;
  Streams streams;
  Session session;
  volatile int error = 0;

  [[gnu::noinline]] pid_t start() {
    // NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions): the child
    // makes only system calls.
    const pid_t process = vfork();
    if (process == 0) {
      become_program();
      error = errno;
      _exit(127);
    }
    // NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
    if (process < 0) error = errno;
    return process;
  }

  // Returns only if it fails.
  void become_program() const {
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action{};
      if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL) continue;
      const bool must_reset = number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGPIPE;
      if (must_reset || action.sa_handler != SIG_IGN) std::signal(number, SIG_DFL);
    }
    if (session == Session::own && setsid() < 0) return;
    int target = 0;
    for (const int source : {streams.input, streams.output, streams.error}) {
      if (source != target && dup2(source, target) < 0) return;
      ++target;
    }
    if (*directory != '\0' && chdir(directory) != 0) return;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    execve(program, arguments, variables);
  }
};

}  // namespace

StringMap current_environment() {
  StringMap variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Result<std::string> own_program() { return os::own_program(); }

std::optional<std::string> find_program(std::string_view name, std::string_view search_path) {
  if (name.contains('/')) return std::string(name);
  for (const auto directory : split(search_path, ':')) {
    auto path = join_path(directory.empty() ? "." : directory, name);
    if (access(path.c_str(), X_OK) == 0 && is_file(path)) return path;
  }
  return std::nullopt;
}

Result<int> spawn(const Command& command, Streams streams, Session session) {
  auto prepared = TRY(prepare(command));
  const auto arguments = pointers(prepared.arguments);
  const auto variables = pointers(prepared.variables);

  // Block all signals. The child shares this process's memory, so our signal handlers must not run in it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  Launch launch{prepared.program.c_str(),  arguments.data(), variables.data(),
                command.directory.c_str(), streams,          session};
  const pid_t process = launch.start();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (launch.error == 0) return process;
  if (process > 0) best_effort(wait_for(process));
  return fail_system(launch.error, "run", prepared.program);
}

Result<int> wait_for(int process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) return fail_errno("wait for", "a process");
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int reap_until(int process) {
  int status = 0;
  for (pid_t ended = 0; ended != process && ended >= 0;) ended = wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

void raise_open_file_limit() {
  // Some programs take time in proportion to this limit.
  constexpr rlim_t enough = 65536;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= enough) return;
  limit.rlim_cur = std::min(limit.rlim_max, enough);
  setrlimit(RLIMIT_NOFILE, &limit);
}

Error replace_process(const Command& command) {
  auto prepared = prepare(command);
  if (!prepared) return prepared.error();
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
    execve(prepared->program.c_str(), pointers(prepared->arguments).data(),
           pointers(prepared->variables).data());
  }
  return fail_errno("run", prepared->program).error();
}

Result<Captured> capture(const Command& command, std::string_view input, const std::stop_token& stop) {
  // The input is a socket and not a pipe, so that we get no SIGPIPE if the child stops reading.
  Pipe in = os::open_socket_pair();
  if (!in.read) return fail_errno("make", "a pipe");
  Pipe out = TRY(make_pipe());
  Pipe err = TRY(make_pipe());
  const int process = TRY(spawn(command, {in.read.get(), out.write.get(), err.write.get()},
                                stop.stop_possible() ? Session::own : Session::same));
  const std::stop_callback on_stop(stop, [process] { kill(-process, SIGTERM); });
  in.read.close();
  out.write.close();
  err.write.close();

  Captured captured;
  std::array<char, 65536> buffer;
  const auto take = [&](Fd& from, std::string& into) {
    const size_t count = read_some(from.get(), buffer).value_or(0);
    into.append(buffer.data(), count);
    if (count == 0) from.close();
  };
  while (out.read || err.read) {
    if (input.empty()) in.write.close();
    std::array<pollfd, 3> watched{
        {{in.write.get(), POLLOUT, 0}, {out.read.get(), POLLIN, 0}, {err.read.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[0].revents != 0) {
      const ssize_t sent = send(in.write.get(), input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent >= 0 || errno != EAGAIN) input.remove_prefix(sent < 0 ? input.size() : sent);
    }
    if (watched[1].revents != 0) take(out.read, captured.output);
    if (watched[2].revents != 0) take(err.read, captured.error);
  }
  in.write.close();
  captured.status = TRY(wait_for(process));
  return captured;
}

}  // namespace wheelmill
