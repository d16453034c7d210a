#include "agent/docker/call_server.hpp"

#include <sys/socket.h>

#include "agent/docker/subcommands.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {

DockerCallServer::DockerCallServer(Fd listener, DockerJob::Setting setting, ContainerGroup& group)
    : listener_(std::move(listener)),
      job_(std::move(setting), group),
      acceptor_([this] { accept_calls(); }) {}

DockerCallServer::~DockerCallServer() { shutdown(listener_.get(), SHUT_RDWR); }

void DockerCallServer::accept_calls() {
  while (Fd peer = os::accept_connection(listener_)) {
    answers_.remove_if([](const Answer& earlier) { return earlier.is_done.load(); });
    auto& entry = answers_.emplace_back();
    entry.thread = std::jthread([this, &entry, peer = std::move(peer)](const std::stop_token& closing) {
      answer(peer, closing);
      entry.is_done = true;
    });
  }
}

void DockerCallServer::answer(const Fd& peer, const std::stop_token& closing) {
  const std::stop_callback on_closing(closing, [&] { shutdown(peer.get(), SHUT_RDWR); });
  const auto received = Caller::receive(peer);
  if (!received) return;
  auto& caller = **received;
  const auto status = run_docker_call(job_, caller);
  if (!status) caller.print_error(replace_all(render(status.error()), job_.name_prefix(), ""));
  caller.finish(status.value_or(1));
}

}  // namespace wheelmill::agent
