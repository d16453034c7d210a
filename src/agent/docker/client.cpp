#include "agent/docker/client.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "agent/docker/messages.hpp"
#include "agent/docker/support.hpp"
#include "agent/isolation/place.hpp"
#include "agent/isolation/sandbox.hpp"
#include "agent/posix/socket_file.hpp"
#include "agent/protocol/stream.hpp"
#include "base/codec.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// The link is found without a variable of our own, because tools such as tox clear the environment.
Result<Fd> connect_to_outer_agent(const std::string& program) {
  const auto shim = find_program(program, environment_value("PATH")).value_or("/");
  for (const auto& own : {parent_path(parent_path(shim)), std::string(sandbox_agent_directory)}) {
    const auto path = read_link(join_path(own, docker_link_name));
    if (path && link_info(*path)) return connect_to_path(*path);
  }
  return fail("{} needs podman or docker on the job's machine, which must run Linux", file_name(program))
      .help("install the package podman, or replace the step in wheelmill.toml");
}

void report_signals_to(int pipe) {
  static int target = -1;
  target = pipe;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    std::signal(number, [](int received) {
      const auto byte = static_cast<char>(received);
      std::ignore = write(target, &byte, 1);
    });
  }
}

Result<JobPath> look_at(const PathQuestion& question) {
  // The file may be a pipe, as in `--env-file <(env)`, which has no real path.
  if (question.action == PathQuestion::Action::read)
    return JobPath{.contents = TRY(read_file(question.path))};
  if (question.action == PathQuestion::Action::make_directory) TRY(make_directories(question.path));
  JobPath found{.real = TRY(real_path(question.path))};
  struct stat status{};
  if (stat(found.real.c_str(), &status) != 0) return fail_errno("read", question.path);
  found.is_directory = S_ISDIR(status.st_mode);
  found.has_mounts_below = std::ranges::any_of(os::mount_points(), [&](const std::string& point) {
    return point != found.real && is_within(point, found.real);
  });
  found.device = status.st_dev;
  found.inode = status.st_ino;
  return found;
}

}  // namespace

Result<int> forward_docker_call(const Strings& arguments) {
  DockerCall call{arguments, current_environment()};
  call.arguments.front() = file_name(arguments.front());
  // Installing an engine would not help a call that is refused.
  TRY(check_docker_subcommand(call.arguments));
  const Fd outer = TRY(connect_to_outer_agent(arguments.front()));
  const Pipe signals = TRY(make_pipe());
  report_signals_to(signals.write.get());
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, signals.read.get()})
    TRY(os::send_descriptor(outer, descriptor));
  TRY(write_message(outer.get(), codec::encode(call)));
  while (const auto reply = codec::decode<DockerReply>(TRY(read_message(outer.get())))) {
    if (const auto* status = std::get_if<int>(&*reply)) return *status;
    const auto found = look_at(std::get<PathQuestion>(*reply));
    TRY(write_message(outer.get(), codec::encode(found ? *found : JobPath{found.error().message})));
  }
  return fail("the outer agent sent a malformed reply");
}

}  // namespace wheelmill::agent
