#include "remote/helper_server.hpp"

#include <sys/socket.h>

#include "base/os.hpp"
#include "base/sleep.hpp"
#include "compile/remote/helper_socket.hpp"

namespace wheelmill::remote {
namespace {

// No request waits for another machine, so a small number of threads is enough.
constexpr int server_threads = 32;

void answer_launcher(Helper& helper, const Fd& launcher, const std::stop_token& stop) {
  // A suspended launcher must not keep the server from stopping.
  const std::stop_callback hang_up(stop, [&] { shutdown(launcher.get(), SHUT_RDWR); });
  compile::limit_waits_on(launcher);
  if (const auto request = read_all(launcher.get()))
    best_effort(write_all(launcher.get(), helper.answer(*request)));
}

}  // namespace

Result<std::unique_ptr<HelperServer>> HelperServer::start(Helper& helper, const std::string& path) {
  return std::unique_ptr<HelperServer>(new HelperServer(helper, TRY(compile::listen_for_launchers(path))));
}

HelperServer::HelperServer(Helper& helper, Fd listener) : listener_(std::move(listener)) {
  for (int i = 0; i < server_threads; ++i) {
    workers_.emplace_back([this, &helper](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const Fd launcher = os::accept_connection(listener_)) {
          answer_launcher(helper, launcher, stop);
        } else {
          sleep_unless_stopped(0.05, stop);
        }
      }
    });
  }
}

HelperServer::~HelperServer() {
  for (auto& worker : workers_) worker.request_stop();
  // This wakes every thread that waits in accept.
  shutdown(listener_.get(), SHUT_RDWR);
}

}  // namespace wheelmill::remote
