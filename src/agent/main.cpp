// The entry point of wheelmill-agent. One static program is the outer agent, the inner agent, the compiler
// launcher, and a job's sudo, touch and docker. Its file name or its first argument selects the role.
#include <unistd.h>

#include <csignal>

#include "agent/compiles.hpp"
#include "agent/containers/docker_access.hpp"
#include "agent/containers/steps.hpp"
#include "agent/inner/server.hpp"
#include "agent/isolation/place.hpp"
#include "agent/isolation/sudo.hpp"
#include "agent/isolation/touch.hpp"
#include "agent/isolation/wine.hpp"
#include "agent/outer/outer.hpp"
#include "agent/outer/slurm_guard.hpp"
#include "agent/protocol/greeting.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// PID 1 in a container must reap orphaned processes. So PID 1 only reaps, and a child does the work.
void fork_init_process() {
  if (const pid_t worker = fork(); worker > 0) _exit(reap_until(worker));
}

Result<int> run_inner_agent(const std::string& place_file) {
  if (getpid() == 1) fork_init_process();
  std::signal(SIGPIPE, SIG_IGN);
  const auto place = TRY(load_place(place_file));
  if (place.connection_timeout_seconds > 0) after_silence(place.connection_timeout_seconds, [] { _exit(1); });
  TRY(tell_place(place));
  Connection connection(Fd(STDIN_FILENO), Fd(STDOUT_FILENO), Connection::Side::agent);
  // Exit without waiting for running requests. The outer agent kills the processes that they started.
  _exit(serve(connection));
}

Result<int> dispatch(const Strings& arguments) {
  const auto after = [&](size_t count) {
    return Strings(arguments.begin() + static_cast<ptrdiff_t>(count), arguments.end());
  };
  const auto name = file_name(arguments[0]);
  if (name == "sudo") return std::unexpected(replace_process(TRY(prepare_sudo(after(1)))));
  if (name == "touch") return std::unexpected(replace_process(TRY(prepare_touch(after(1)))));
  if (name == "docker" || name == "podman")
    return std::unexpected(replace_process(TRY(prepare_docker(arguments))));
  const auto mode = arguments.size() > 1 ? arguments[1] : "";
  if (mode == "compile") return launch_compiler(after(2));
  if (mode == "outer") return run_outer_agent();
  if (mode == "inner" && arguments.size() == 3) return run_inner_agent(arguments[2]);
  if (mode == "wine" && arguments.size() == 3)
    return std::unexpected(replace_process(TRY(prepare_wine(TRY(load_place(arguments[2]))))));
  if (mode == "slurm" && arguments.size() > 3) return guard_slurm_job(arguments[2], after(3));
  if (mode == "container-step" && arguments.size() == 4)
    return request_container_step(arguments[2], arguments[3]);
  if (mode == "give-back" && arguments.size() == 3) {
    restore_file_owners(arguments[2]);
    return 0;
  }
  return fail("this is an internal program that only wheelmill should start").help("see `wheelmill --help`");
}

}  // namespace
}  // namespace wheelmill::agent

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  const auto status = wheelmill::agent::dispatch({arguments, arguments + count});
  if (!status) wheelmill::best_effort(wheelmill::write_all(STDERR_FILENO, render(status.error())));
  return status.value_or(1);
}
