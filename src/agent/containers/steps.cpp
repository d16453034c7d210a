#include "agent/containers/steps.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "agent/protocol/stream.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// A message from the server: a piece of output or, as the last message, the exit status.
using StepMessage = std::variant<std::string, int>;

// Reaches the socket through a descriptor of its directory, because a socket path is limited to 107 bytes.
Result<Fd> open_step_socket(const std::string& directory, bool serves) {
  const Fd held = TRY(open_file(directory, O_RDONLY | O_DIRECTORY));
  const auto path = os::short_path(held, directory, container_socket_name);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(&address.sun_path[0], sizeof address.sun_path - 1);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  Fd end = os::open_socket(AF_UNIX);
  if (serves) unlink(path.c_str());
  const bool works = serves ? bind(end.get(), generic, sizeof address) == 0 &&
                                  chmod(path.c_str(), 0666) == 0 && ::listen(end.get(), SOMAXCONN) == 0
                            : connect(end.get(), generic, sizeof address) == 0;
  if (!works) return fail_errno("open", join_path(directory, container_socket_name));
  return end;
}

}  // namespace

Result<int> request_container_step(const std::string& work_directory, const std::string& file) {
  const auto request = TRY(read_file(file));
  TRY(remove_tree(file));
  const Fd outer = TRY(open_step_socket(work_directory, false));
  TRY(write_message(outer.get(), request));
  while (const auto message = codec::decode<StepMessage>(TRY(read_message(outer.get())))) {
    if (const auto* status = std::get_if<int>(&*message)) return *status;
    TRY(write_all(STDOUT_FILENO, std::get<std::string>(*message)));
  }
  return fail("the outer agent sent a malformed reply");
}

Result<Fd> ContainerStepServer::listen(const Job& job) {
  TRY(make_directories(job.root + job.work));
  return open_step_socket(job.root + job.work, true);
}

ContainerStepServer::ContainerStepServer(Fd socket, Job job, const Services& services, ContainerGroup& group)
    : socket_(std::move(socket)), job_(std::move(job)), services_(services), group_(group), acceptor_([this] {
        while (Fd peer = os::accept_connection(socket_)) {
          answers_.emplace_back(
              [this, peer = std::move(peer)](const std::stop_token& closing) { answer(peer, closing); });
        }
      }) {}

ContainerStepServer::~ContainerStepServer() { shutdown(socket_.get(), SHUT_RDWR); }

void ContainerStepServer::answer(const Fd& peer, const std::stop_token& closing) {
  const std::stop_callback on_closing(closing, [&] { shutdown(peer.get(), SHUT_RDWR); });
  const auto step = codec::decode<ContainerStep>(read_message(peer.get()).value_or(""));
  if (!step) return;
  std::stop_source stop;
  const std::jthread watcher([&] {
    for (pollfd watched{peer.get(), POLLIN}; poll(&watched, 1, -1) < 0;) {
    }
    stop.request_stop();
  });
  const auto send = [&](const StepMessage& message) {
    best_effort(write_message(peer.get(), codec::encode(message)));
  };
  const auto status = run(*step, [&](std::string_view text) { send(std::string(text)); }, stop.get_token());
  if (!status) send(render(status.error()));
  send(status.value_or(1));
  shutdown(peer.get(), SHUT_RDWR);
}

// Translates a path in the job to a path on the machine. Rejects symbolic links that lead out of the job's
// directory, which would expose the machine's files to the container.
Result<std::string> ContainerStepServer::on_machine(const std::string& path) const {
  auto real = TRY(real_path(job_.root + path));
  if (!is_within(real, group_.job_directory())) return fail("{} is outside the job's directories", path);
  return real;
}

Result<std::string> ContainerStepServer::build(const ContainerStep& step, const OutputSink& print,
                                               const std::stop_token& stop) {
  const auto engine = TRY(group_.engine());
  const auto directory = TRY(TemporaryDirectory::create(group_.job_directory()));
  const auto dockerfile = TRY(on_machine(step.dockerfile));
  // The tag only keeps the layers cached for the next run. Another job may move the tag, so the image is run
  // by its id.
  Strings arguments{"build", "--tag=localhost/wheelmill-action:" + step.image,
                    "--iidfile=" + directory.path() + "/id", "--file=" + dockerfile,
                    job_.offline ? "--network=none" : "--network=host"};
  std::ranges::move(engine.limits(), std::back_inserter(arguments));
  if (engine.is_podman && job_.offline) arguments.emplace_back("--pull=never");
  arguments.push_back(parent_path(dockerfile));

  // Make podman search Docker Hub for a base image whose name has no registry, as docker does.
  StringMap variables;
  if (engine.is_podman && environment_value("CONTAINERS_REGISTRIES_CONF").empty()) {
    const auto settings = read_file("/etc/containers/registries.conf").value_or("");
    if (!settings.contains("\nunqualified-search-registries")) {
      const auto& file = variables["CONTAINERS_REGISTRIES_CONF"] = directory.path() + "/registries.conf";
      TRY(write_file(file, "unqualified-search-registries = [\"docker.io\"]\n" + settings));
    }
  }
  if (TRY(engine.stream(arguments, print, stop, variables)) != 0)
    return fail("cannot build {}", step.dockerfile);
  return std::string(trim(TRY(read_file(directory.path() + "/id"))));
}

Result<int> ContainerStepServer::run(const ContainerStep& step, const OutputSink& print,
                                     const std::stop_token& stop) {
  const auto engine = TRY(group_.engine());
  if (step.shows_service_logs) {
    for (const auto& service : services_.running) show_service_log(engine, service, print);
    return 0;
  }
  auto options = job_.options;
  options.push_back(fmt::format("--workdir={}", container_step_workspace));
  options.push_back(TRY(bind_option(TRY(on_machine(job_.workspace)), container_step_workspace)));
  for (const auto& [name, target] : container_step_directories())
    options.push_back(TRY(bind_option(TRY(on_machine(fmt::format("{}/_temp{}", job_.work, name))), target)));
  group_.reclaim_later({TRY(on_machine(job_.work))});

  const Container container{.image = step.dockerfile.empty() ? step.image : TRY(build(step, print, stop)),
                            .environment = step.environment,
                            .entrypoint = step.entrypoint,
                            .command = step.arguments};
  const auto name = group_.name_for("step-" + random_name(6));
  const auto id = group_.create(name, container, std::move(options), print, stop);
  auto status = id ? engine.stream({"start", "--attach", *id}, print, stop) : std::unexpected(id.error());
  group_.remove(name);
  return status;
}

}  // namespace wheelmill::agent
