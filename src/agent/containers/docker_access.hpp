// Gives a job the machine's own docker or podman, for --allow-docker. Without that flag, a job's calls go
// through agent/docker instead.
#pragma once

#include <memory>

#include "agent/containers/engine.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// The socket of the machine's docker daemon, or of a podman service that runs while this object exists.
class DockerSocket {
 public:
  static Result<std::unique_ptr<DockerSocket>> open(const ContainerEngine& engine);
  DockerSocket(const DockerSocket&) = delete;
  ~DockerSocket();

  const std::string& path() const { return path_; }

 private:
  DockerSocket() = default;

  std::optional<TemporaryDirectory> directory_;
  std::string path_;
  int service_ = 0;
};

// The environment variable that tells the job where its compile cache is on the machine.
inline constexpr const char* docker_paths_variable = "WHEELMILL_DOCKER_PATHS";
std::string encode_machine_paths(const StringMap& paths);

// Returns the real command for a job's `docker` or `podman` call. Mount sources are translated from the job's
// paths to the machine's paths.
Result<Command> prepare_docker(const Strings& arguments);

}  // namespace wheelmill::agent
