#include "agent/containers/steps.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/posix/socket_file.hpp"
#include "agent/protocol/stream.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// A message from the server: a piece of output or, as the last message, the exit status.
using StepMessage = std::variant<std::string, int>;

}  // namespace

Result<int> request_container_step(const std::string& work_directory, const std::string& file) {
  const auto request = TRY(read_file(file));
  TRY(remove_tree(file));
  const Fd outer = TRY(connect_to_path(join_path(work_directory, container_socket_name)));
  TRY(write_message(outer.get(), request));
  while (const auto message = codec::decode<StepMessage>(TRY(read_message(outer.get())))) {
    if (const auto* status = std::get_if<int>(&*message)) return *status;
    TRY(write_all(STDOUT_FILENO, std::get<std::string>(*message)));
  }
  return fail("the outer agent sent a malformed reply");
}

Result<Fd> ContainerStepServer::listen(const Job& job) {
  TRY(make_directories(job.root + job.work));
  return listen_at_path(join_path(job.root + job.work, container_socket_name));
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
  auto arguments = engine.build_command(job_.offline);
  arguments.insert(arguments.end(), {"--tag=localhost/wheelmill-action:" + step.image,
                                     "--iidfile=" + directory.path() + "/id", "--file=" + dockerfile});
  arguments.push_back(parent_path(dockerfile));

  const auto variables = TRY(engine.build_variables(directory.path()));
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
  const auto id = group_.create(name, container, options, print, stop);
  auto status = id ? engine.stream({"start", "--attach", *id}, print, stop) : std::unexpected(id.error());
  group_.remove(name);
  return status;
}

}  // namespace wheelmill::agent
