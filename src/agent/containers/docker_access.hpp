// Steps that call docker or podman themselves: refused, unless the user allows it.
#pragma once

#include <memory>

#include "agent/containers/engine.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// The socket of the machine's docker, or of a podman service that lasts as long as this object.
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

// What a job's `docker` or `podman` runs. It gives mounts the paths that the job's directories have on the
// machine.
Result<Command> prepare_docker(const Strings& arguments);

}  // namespace wheelmill::agent
