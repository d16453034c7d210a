// Runs podman or docker through its command line, which is almost the same for both programs.
#pragma once

#include <functional>
#include <stop_token>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// A callback that receives output as it is produced.
using OutputSink = std::function<void(std::string_view)>;

struct ContainerEngine {
  std::string program;
  bool is_podman = false;

  // `wanted` is a program name or a path. If it is empty, podman is tried first and then docker.
  static Result<ContainerEngine> find(const std::string& wanted);

  // Runs the engine and returns its trimmed output. If the engine fails, the error contains its message.
  Result<std::string> ask(const Strings& arguments, const std::stop_token& stop = {},
                          const StringMap& variables = {}) const;
  // Runs the engine, streams its output to `print`, and returns its exit status.
  Result<int> stream(const Strings& arguments, const OutputSink& print, const std::stop_token& stop,
                     const StringMap& variables = {}) const;

  // Pulls the image if the machine does not have it, and returns the image name to use. Registry credentials
  // are written to a temporary directory under `scratch`.
  Result<std::string> obtain_image(const Container& container, bool offline, const std::string& scratch,
                                   const OutputSink& print, const std::stop_token& stop) const;
  // Returns the --ulimit options for `create` and `build`.
  Strings limits() const;
};

// Adds the registry to an image name. docker assumes Docker Hub, but podman does not.
std::string qualified_image(const std::string& image);

}  // namespace wheelmill::agent
