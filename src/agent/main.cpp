// The entry point of wheelmill-agent. One static program is the outer agent, the inner agent, a worker, the
// compiler launcher, and a job's sudo, touch and docker. Its file name or its first argument selects the
// role.
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "agent/compiles.hpp"
#include "agent/containers/docker_access.hpp"
#include "agent/containers/steps.hpp"
#include "agent/docker/client.hpp"
#include "agent/docker/container_cache.hpp"
#include "agent/docker/users_engine.hpp"
#include "agent/docker/views.hpp"
#include "agent/inner/server.hpp"
#include "agent/isolation/place.hpp"
#include "agent/isolation/sudo.hpp"
#include "agent/isolation/touch.hpp"
#include "agent/isolation/wine.hpp"
#include "agent/outer/outer.hpp"
#include "agent/outer/slurm_guard.hpp"
#include "agent/protocol/greeting.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "compile/hook/names.h"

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

Result<int> run_as_docker(const Strings& arguments) {
  if (environment_value(docker_root_variable).empty()) return forward_docker_call(arguments);
  return std::unexpected(replace_process(TRY(prepare_docker(arguments))));
}

// `words` are a program's path and its command line, as the hook passes them.
Result<int> run_hooked_call(const Strings& words) {
  if (words.size() < 2 || is_container_engine(words.front().c_str()) == 0) return launch_compiler(words);
  Command call{.arguments = {words.begin() + 1, words.end()}, .program = join_path(".", words.front())};
  const bool is_jobs_docker = file_name(real_path(call.program).value_or("")) == "wheelmill-agent";
  const auto error = replace_process(is_jobs_docker ? call : with_compile_cache(call));
  // The launcher knows how to run a script that lacks "#!".
  return error.system_code == ENOEXEC ? launch_compiler(words) : std::unexpected(error);
}

// Runs a container's command through the launcher.
Result<int> launch_by_name(Strings words) {
  const auto program = find_program(words.front(), environment_value("PATH"));
  if (!program) {
    TRY(write_all(STDERR_FILENO, words.front() + ": command not found\n"));
    return 127;
  }
  words.insert(words.begin(), *program);
  return launch_compiler(words);
}

Result<int> dispatch(const Strings& arguments) {
  const auto after = [&](size_t count) {
    return Strings(arguments.begin() + static_cast<ptrdiff_t>(count), arguments.end());
  };
  const auto name = file_name(arguments[0]);
  if (name == "sudo") return std::unexpected(replace_process(TRY(prepare_sudo(after(1)))));
  if (name == "touch") return std::unexpected(replace_process(TRY(prepare_touch(after(1)))));
  if (name == "docker" || name == "podman") return run_as_docker(arguments);
  const auto mode = arguments.size() > 1 ? arguments[1] : "";
  if (mode == "compile") return run_hooked_call(after(2));
  if (mode == "launch" && arguments.size() > 2) return launch_by_name(after(2));
  if (mode == "confined" && arguments.size() > 3) return run_confined_tool(arguments[2], after(3));
  if (mode == "probe-hook") return probe_hook();
  if (mode == "copy-view" && arguments.size() == 4)
    return send_view(static_cast<int>(parse_integer(arguments[2]).value_or(0)), arguments[3]);
  if (mode == "attach-view" && arguments.size() == 3) {
    TRY(os::attach_mounts(STDIN_FILENO, arguments[2]));
    return 0;
  }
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
