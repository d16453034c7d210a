// The outer agent's handle on one docker call of a job: its command line, its streams and its signals.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

#include "agent/docker/messages.hpp"
#include "base/fd.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

class Caller {
 public:
  // Reads the call from `socket`, which must outlive the result. Shutting the socket down stops the call.
  static Result<std::unique_ptr<Caller>> receive(const Fd& socket);
  ~Caller();

  const Strings& arguments() const { return call_.arguments; }
  const StringMap& environment() const { return call_.environment; }
  int process() const;
  // Fires when the client is gone, or gets a signal while no program runs for it.
  std::stop_token stop_token() const { return stop_.get_token(); }

  Result<JobPath> ask(const std::string& path,
                      PathQuestion::Action action = PathQuestion::Action::find) const;
  void print(std::string_view text) const;
  void print_error(std::string_view text) const;
  // Runs a program with the client's own streams, passes the client's signals on, and returns its exit
  // status.
  Result<int> run(const Command& command);
  // Like `run`, for `podman build`. If that gets a signal, it leaves its RUN instruction running and keeps
  // its working container. So this stops the build by killing the instruction, and podman then cleans up.
  Result<int> run_podman_build(const Command& command);
  void finish(int status) const;

 private:
  explicit Caller(const Fd& socket) : socket_(socket) {}
  Result<int> start(const Command& command) const;
  void watch_signals();

  const Fd& socket_;
  std::array<Fd, 3> streams_;
  Fd signals_;
  DockerCall call_;
  std::stop_source stop_;
  std::mutex mutex_;
  int running_ = 0;  // The process that `run` waits for.
  std::jthread watcher_;
};

}  // namespace wheelmill::agent
