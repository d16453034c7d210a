// Controls steps that call docker or podman themselves. These programs give access to the whole machine, so
// such calls are refused unless the user passes --allow-docker.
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

// Returns the real command for a job's `docker` or `podman` call. Mount sources are translated from the job's
// paths to the machine's paths.
Result<Command> prepare_docker(const Strings& arguments);

}  // namespace wheelmill::agent
