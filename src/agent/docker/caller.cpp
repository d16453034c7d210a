#include "agent/docker/caller.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "agent/compiles.hpp"
#include "agent/protocol/stream.hpp"
#include "base/codec.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {

Result<std::unique_ptr<Caller>> Caller::receive(const Fd& socket) {
  std::unique_ptr<Caller> caller(new Caller(socket));
  for (auto& stream : caller->streams_) stream = TRY(os::receive_descriptor(socket));
  caller->signals_ = TRY(os::receive_descriptor(socket));
  auto call = codec::decode<DockerCall>(TRY(read_message(socket.get())));
  if (!call || call->arguments.empty()) return fail("the job sent a malformed docker call");
  caller->call_ = *std::move(call);
  caller->watcher_ = std::jthread([self = caller.get()] { self->watch_signals(); });
  return caller;
}

Caller::~Caller() { shutdown(socket_.get(), SHUT_RDWR); }

void Caller::watch_signals() {
  for (;;) {
    std::array<pollfd, 2> watched{{{signals_.get(), POLLIN}, {socket_.get(), os::hang_up_event()}}};
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    std::array<char, 1> number{};
    if (watched[1].revents != 0 || read_some(signals_.get(), number).value_or(0) == 0) break;
    const std::lock_guard lock(mutex_);
    if (running_ == 0) break;
    kill(running_, number[0]);
  }
  stop_.request_stop();
}

int Caller::process() const { return os::peer_process(socket_); }

Result<JobPath> Caller::ask(const std::string& path, PathQuestion::Action action) const {
  TRY(write_message(socket_.get(), codec::encode(DockerReply(PathQuestion{path, action}))));
  auto found = codec::decode<JobPath>(TRY(read_message(socket_.get())));
  if (!found) return fail("the job sent a malformed answer");
  if (!found->error.empty()) return fail("{}", found->error);
  return *std::move(found);
}

void Caller::print(std::string_view text) const { best_effort(write_all(streams_[1].get(), text)); }

void Caller::print_error(std::string_view text) const { best_effort(write_all(streams_[2].get(), text)); }

Result<int> Caller::start(const Command& command) const {
  if (stop_.stop_requested()) return fail("the call was interrupted");
  return spawn(command, {streams_[0].get(), streams_[1].get(), streams_[2].get()}, Session::own);
}

Result<int> Caller::run(const Command& command) {
  std::unique_lock lock(mutex_);
  const int process = running_ = TRY(start(command));
  lock.unlock();
  const std::stop_callback on_stop(stop_.get_token(), [process] { kill(-process, SIGKILL); });
  auto status = wait_for(process);
  lock.lock();
  running_ = 0;
  return status;
}

Result<int> Caller::run_podman_build(const Command& command) {
  const int process = TRY(start(command));
  std::atomic<bool> has_ended = false;
  const std::stop_callback on_stop(stop_.get_token(), [&] {
    for (int tries = 0; tries < 100 && !has_ended; ++tries) {
      for (const int other : processes_under(process)) {
        if (getsid(other) != process) kill(other, SIGKILL);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    if (!has_ended) kill(-process, SIGKILL);
  });
  auto status = wait_for(process);
  has_ended = true;
  return status;
}

void Caller::finish(int status) const {
  best_effort(write_message(socket_.get(), codec::encode(DockerReply(status))));
}

}  // namespace wheelmill::agent
