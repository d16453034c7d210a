// Lets the container engine mount a part of a job's file system that exists only in the job's mount
// namespace, such as `/` or an overlay.
//
// The engine can mount only what it can see. So the job's mounts are copied, and attached in the engine's
// namespace. That is possible for root, and with rootless podman.
#pragma once

#include <mutex>

#include "agent/containers/engine.hpp"
#include "agent/docker/messages.hpp"

namespace wheelmill::agent {

// Thread-safe.
class JobViews {
 public:
  explicit JobViews(std::string job_directory) : job_directory_(std::move(job_directory)) {}
  ~JobViews();

  // Returns a path at which the engine sees `path` as the job's process `process` does.
  Result<std::string> attach(const ContainerEngine& engine, int process, const JobPath& path);

 private:
  std::string job_directory_;
  std::mutex mutex_;
  Strings targets_;
};

// The work of `wheelmill-agent copy-view`. It sends the copy through its standard input, which is a socket.
Result<int> send_view(int process, const std::string& path);

}  // namespace wheelmill::agent
