// Runs Docker actions. A job cannot reach the container engine, so the step runs `wheelmill-agent
// container-step`, which sends a request to the outer agent through a socket. The request cannot contain
// container options, and only the job's own directories are mounted.
#pragma once

#include <list>
#include <thread>

#include "agent/containers/services.hpp"
#include "base/fd.hpp"

namespace wheelmill::agent {

// The name of the socket. The socket is in the parent of the job's `temp` directory.
inline constexpr std::string_view container_socket_name = "_containers";

// Maps directories under the job's `temp` to their mount points in an action's container. The workspace is
// mounted too.
inline const StringMap& container_step_directories() {
  static const StringMap directories{{"", "/github/runner_temp"},
                                     {"/_github_home", "/github/home"},
                                     {"/_github_workflow", "/github/workflow"},
                                     {"/_runner_file_commands", "/github/file_commands"}};
  return directories;
}
inline constexpr std::string_view container_step_workspace = "/github/workspace";

struct ContainerStep {
  std::string image;       // With a Dockerfile, this is the tag of the built image.
  std::string dockerfile;  // The path as the job sees it.
  std::string entrypoint;
  Strings arguments;
  StringMap environment;
  bool shows_service_logs = false;  // Prints the services' logs instead. The other fields are then ignored.

  static auto fields(auto& self) {
    return std::tie(self.image, self.dockerfile, self.entrypoint, self.arguments, self.environment,
                    self.shows_service_logs);
  }
};

// Runs inside the job. Sends the encoded ContainerStep in `file`, and returns the step's exit status.
Result<int> request_container_step(const std::string& work_directory, const std::string& file);

class ContainerStepServer {
 public:
  // `work` and `workspace` are paths in the job. Prefix them with `root` to get paths on the machine.
  struct Job {
    std::string root;
    std::string work;
    std::string workspace;
    Strings options;  // Network options for the container.
    bool offline = false;
  };

  // Opens the socket. Requests wait there until a server is constructed.
  static Result<Fd> listen(const Job& job);
  ContainerStepServer(Fd socket, Job job, const Services& services, ContainerGroup& group);
  // Stops any containers that are still running.
  ~ContainerStepServer();

 private:
  void answer(const Fd& peer, const std::stop_token& closing);
  Result<int> run(const ContainerStep& step, const OutputSink& print, const std::stop_token& stop);
  Result<std::string> on_machine(const std::string& path) const;
  Result<std::string> build(const ContainerStep& step, const OutputSink& print, const std::stop_token& stop);

  Fd socket_;
  Job job_;
  const Services& services_;
  ContainerGroup& group_;
  std::list<std::jthread> answers_;
  std::jthread acceptor_;
};

}  // namespace wheelmill::agent
