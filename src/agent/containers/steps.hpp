// Docker actions. A job cannot start containers, so its step is `wheelmill-agent container-step`, which asks
// the outer agent through a socket. The container gets no options, and only directories of the job's.
#pragma once

#include <list>
#include <thread>

#include "agent/containers/services.hpp"
#include "base/fd.hpp"

namespace wheelmill::agent {

// In the directory that holds the job's `temp`.
inline constexpr std::string_view container_socket_name = "_containers";

// The directories under the job's `temp` that such a container is shown, and where. The workspace comes
// besides.
inline const StringMap& container_step_directories() {
  static const StringMap directories{{"", "/github/runner_temp"},
                                     {"/_github_home", "/github/home"},
                                     {"/_github_workflow", "/github/workflow"},
                                     {"/_runner_file_commands", "/github/file_commands"}};
  return directories;
}
inline constexpr std::string_view container_step_workspace = "/github/workspace";

struct ContainerStep {
  std::string image;       // With a Dockerfile, it names what is built.
  std::string dockerfile;  // As the job sees it.
  std::string entrypoint;
  Strings arguments;
  StringMap environment;
  bool shows_service_logs = false;  // In place of all that.

  static auto fields(auto& self) {
    return std::tie(self.image, self.dockerfile, self.entrypoint, self.arguments, self.environment,
                    self.shows_service_logs);
  }
};

// In the job: runs the encoded ContainerStep that `file` holds, and returns its status.
Result<int> request_container_step(const std::string& work_directory, const std::string& file);

class ContainerStepServer {
 public:
  // The paths are the job's; with `root` before them they are the machine's.
  struct Job {
    std::string root;
    std::string work;
    std::string workspace;
    Strings options;  // For the network.
    bool offline = false;
  };

  // Requests queue on the socket until there is a server.
  static Result<Fd> listen(const Job& job);
  ContainerStepServer(Fd socket, Job job, const Services& services, ContainerGroup& group);
  // Stops the containers that still run.
  ~ContainerStepServer();

 private:
  void answer(const Fd& peer, const std::stop_token& closing);
  Result<int> run(const ContainerStep& step, const Say& say, const std::stop_token& stop);
  Result<std::string> on_machine(const std::string& path) const;
  Result<std::string> build(const ContainerStep& step, const Say& say, const std::stop_token& stop);

  Fd socket_;
  Job job_;
  const Services& services_;
  ContainerGroup& group_;
  std::list<std::jthread> answers_;
  std::jthread acceptor_;
};

}  // namespace wheelmill::agent
