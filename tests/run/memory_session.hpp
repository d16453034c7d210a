// A JobSession that starts no process, for testing the scheduler.
//
// The engine uses its real agent::Client. The other end of the connection is a thread that answers from
// memory. In place of a shell, that thread interprets each line of a `run` step as one of these commands:
//
//   echo TEXT          prints TEXT
//   output NAME=VALUE  sets a step output
//   exit STATUS        ends the step
//   signal NAME        raises a signal, which stays raised
//   wait NAME          blocks until some job has raised the signal, or until the step is stopped
//   press-ctrl-c       cancels the run, as the user would
//   lose-machine       fails the step, and makes the session report a lost machine
//
// Tests order their jobs with `signal` and `wait`, so no result depends on how threads are scheduled.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <set>

#include "base/codec.hpp"
#include "run/job/job_session.hpp"
#include "support/support.hpp"

namespace wheelmill::run {

// The state that all sessions of one test share.
class MemoryMachines {
 public:
  std::stop_source ctrl_c;

  void raise_signal(std::string_view name) {
    const std::lock_guard lock(mutex_);
    signals_.emplace(name);
    changed_.notify_all();
  }

  // Returns false if the step was stopped first. The time limit only turns a deadlock into a test failure.
  bool wait_for_signal(const std::string& name, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, stop, std::chrono::minutes(2), [&] { return signals_.contains(name); }))
      return true;
    EXPECT_TRUE(stop.stop_requested()) << "deadlock: a step still waits for the signal " << name;
    return false;
  }

  void session_opened() {
    const std::lock_guard lock(mutex_);
    ++total_sessions_;
    peak_sessions_ = std::max(peak_sessions_, ++open_sessions_);
  }

  void session_closed() {
    const std::lock_guard lock(mutex_);
    --open_sessions_;
  }

  // Call these after the run has ended.
  int open_sessions() const { return open_sessions_; }
  int peak_sessions() const { return peak_sessions_; }
  int total_sessions() const { return total_sessions_; }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<std::string> signals_;
  int open_sessions_ = 0;
  int peak_sessions_ = 0;
  int total_sessions_ = 0;
};

class MemorySession final : public JobSession {
 public:
  explicit MemorySession(MemoryMachines& machines) : machines_(machines) {}
  ~MemorySession() override { close(); }

  Result<> open(const std::string& /*agent_program*/, const agent::JobSpec& /*spec*/,
                const backend::Listener& listener, const std::stop_token& /*stop*/) override {
    Pipe requests = TRY(make_pipe());
    Pipe replies = TRY(make_pipe());
    agent::Connection connection(std::move(requests.read), std::move(replies.write),
                                 agent::Connection::Side::agent);
    agent_ = std::jthread([this, connection]() mutable { serve(connection); });
    client_ = std::make_unique<agent::Client>(std::move(replies.read), std::move(requests.write));
    machines_.session_opened();
    listener({agent::Progress::Kind::admitted, machine()});
    return {};
  }

  agent::Client& client() override { return *client_; }
  const agent::JobPlace& place() const override { return place_; }
  std::string machine() const override { return "memory"; }

  std::string close() override {
    if (!client_) return "";
    client_.reset();
    agent_.join();
    machines_.session_closed();
    return "";
  }

  std::optional<backend::Loss> loss() const override {
    return lost_ ? std::optional(backend::Loss{"its machine was lost", true}) : std::nullopt;
  }

 private:
  // Like the real agent, this answers each request on its own thread until the engine hangs up.
  void serve(agent::Connection& connection) {
    std::list<std::jthread> handlers;
    connection.read_until_closed([&](agent::Channel channel, std::string bytes) {
      handlers.emplace_back([this, channel = std::move(channel), bytes = std::move(bytes)]() mutable {
        channel.close(answer(bytes, channel));
      });
    });
    handlers.clear();
    connection.hang_up();
  }

  Result<std::string> answer(std::string_view bytes, agent::Channel& channel) {
    const auto request = codec::decode<agent::Request>(bytes);
    if (!request) return fail("the request is malformed");
    if (const auto* execute = std::get_if<agent::Execute>(&*request))
      return codec::encode(TRY(interpret(*execute, channel)));
    if (std::holds_alternative<agent::Listen>(*request)) {
      channel.send(codec::encode(agent::Listening{}));  // Nothing listens, and no step connects.
    } else if (!std::holds_alternative<agent::WriteFile>(*request)) {
      return fail("the in-memory session does not support this request");
    }
    while (channel.receive()) {
    }
    return "";
  }

  Result<agent::Exit> interpret(const agent::Execute& request, agent::Channel& channel) {
    constexpr int interrupted = 130;
    agent::Exit exit;
    StringMap files = request.write_before;
    const auto script = value_or(files, request.arguments.back());
    for (const auto line : split_lines(script)) {
      const auto command = line.substr(0, line.find(' '));
      const std::string argument(trim(line.substr(command.size())));
      if (command == "echo") {
        channel.send(argument + "\n");
      } else if (command == "output") {
        files[value_or(request.environment, "GITHUB_OUTPUT")] += argument + "\n";
      } else if (command == "exit") {
        exit.status = static_cast<int>(parse_integer(argument).value_or(1));
        break;
      } else if (command == "signal") {
        machines_.raise_signal(argument);
      } else if (command == "wait") {
        if (!machines_.wait_for_signal(argument, channel.stop_token())) exit.status = interrupted;
      } else if (command == "press-ctrl-c") {
        machines_.ctrl_c.request_stop();
      } else if (command == "lose-machine") {
        lost_ = true;
        exit.status = 1;
      } else {
        ADD_FAILURE() << "unknown command in a test's script: " << line;
        return fail("unknown command");
      }
      if (exit.status != 0) break;
    }
    for (const auto& path : request.take_after) exit.taken.push_back(value_or(files, path));
    return exit;
  }

  MemoryMachines& machines_;
  agent::JobPlace place_{.os = "Linux",
                         .arch = "X64",
                         .workspace = "/in-memory/work",
                         .temp = "/in-memory/temp",
                         .job_directory = "/in-memory"};
  std::atomic<bool> lost_ = false;
  std::jthread agent_;
  std::unique_ptr<agent::Client> client_;
};

}  // namespace wheelmill::run
