#include "agent/containers/docker_access.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "agent/containers/options.hpp"
#include "agent/docker/users_engine.hpp"
#include "agent/isolation/place.hpp"

namespace wheelmill::agent {
namespace {

// Prefixes the mount's source with `root` if the source is in a job directory. `word` is the value of
// --volume or --mount, or the whole option with its value.
std::string with_machine_path(std::string word, const std::string& root, const Strings& job_directories) {
  for (const std::string_view lead : {"", "-v", "--volume=", "source=", "src="}) {
    const size_t found = lead.starts_with('s')    ? word.find(lead)
                         : word.starts_with(lead) ? 0
                                                  : std::string::npos;
    if (found == std::string::npos) continue;
    const size_t start = found + lead.size();
    const auto path = word.substr(start, word.find_first_of(":,", start) - start);
    if (path.starts_with('/') && std::ranges::any_of(job_directories, [&](const auto& directory) {
          return is_within(normal_path(path), directory);
        }))
      return word.insert(start, root);
  }
  return word;
}

}  // namespace

Result<std::unique_ptr<DockerSocket>> DockerSocket::open(const ContainerEngine& engine) {
  std::unique_ptr<DockerSocket> socket(new DockerSocket);
  if (!engine.is_podman) {
    const auto address = TRY(engine.ask({"context", "inspect", "--format={{.Endpoints.docker.Host}}"}));
    if (!address.starts_with("unix://"))
      return fail("cannot give the job access to docker at {}: only a local docker is supported", address);
    socket->path_ = address.substr(7);
    return socket;
  }
  socket->path_ = socket->directory_.emplace(TRY(TemporaryDirectory::create("/tmp"))).path() + "/podman.sock";
  const Fd nothing = TRY(open_file("/dev/null", O_RDWR));
  socket->service_ = TRY(spawn({{engine.program, "system", "service", "--time=0", "unix://" + socket->path_}},
                               {nothing.get(), nothing.get(), nothing.get()}));
  for (int tries = 0; tries < 1000; ++tries) {
    if (file_info(socket->path_)) return socket;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return fail("`podman system service` did not start");
}

DockerSocket::~DockerSocket() {
  if (service_ == 0) return;
  kill(service_, SIGKILL);
  best_effort(wait_for(service_));
}

std::string encode_machine_paths(const StringMap& paths) {
  Strings items;
  for (const auto& [inside, outside] : paths) items.push_back(fmt::format("{}={}", inside, outside));
  return join(items, ":");
}

Result<Command> prepare_docker(const Strings& arguments) {
  const auto name = file_name(arguments.front());
  const auto root = environment_value(docker_root_variable);
  Strings directories;
  const auto path = environment_value("PATH");
  for (const auto directory : split(path, ':')) {
    if (!read_link(join_path(directory, name)).value_or("").ends_with("/wheelmill-agent"))
      directories.emplace_back(directory);
  }
  // If the job has no docker client, use podman's. podman's service accepts requests from both clients.
  const auto program = find_program(name, join(directories, ":"))
                           .value_or(find_program("podman", join(directories, ":")).value_or(""));
  if (program.empty()) return fail("cannot find {} on the job's PATH", name);

  Command command{.arguments = {program}, .program = program};
  if (file_name(program) == "podman")
    command.arguments.push_back(fmt::format("--url=unix://{}", job_docker_socket));
  const Strings job_directories{parent_path(environment_value("RUNNER_TEMP")), environment_value("HOME"),
                                "/tmp"};
  for (size_t i = 1; i < arguments.size(); ++i) {
    const auto& before = arguments[i - 1];
    const auto& word = arguments[i];
    const bool mounts = before == "-v" || before == "--volume" || before == "--mount" ||
                        word.starts_with("-v/") || word.starts_with("--volume=") ||
                        word.starts_with("--mount=");
    command.arguments.push_back(mounts ? with_machine_path(word, root, job_directories) : word);
  }
  const auto paths = environment_value(docker_paths_variable);
  return with_compile_cache(std::move(command), parse_assignments(split(paths, ':'), {}));
}

}  // namespace wheelmill::agent
