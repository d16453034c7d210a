// podman or docker, by their command lines.
#pragma once

#include <functional>
#include <stop_token>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// Takes output as it comes.
using Say = std::function<void(std::string_view)>;

struct ContainerEngine {
  std::string program;
  bool is_podman = false;

  // `wanted` is a name or a path; by default podman, or else docker.
  static Result<ContainerEngine> find(const std::string& wanted);

  // Its trimmed output. A failure is an error that holds its complaint.
  Result<std::string> ask(const Strings& arguments, const std::stop_token& stop = {},
                          const StringMap& variables = {}) const;
  // Its status.
  Result<int> show(const Strings& arguments, const Say& say, const std::stop_token& stop,
                   const StringMap& variables = {}) const;

  // Pulls the container's image if the machine lacks it, and returns the name to use. Credentials pass
  // through a directory under `scratch`.
  Result<std::string> obtain_image(const Container& container, bool offline, const std::string& scratch,
                                   const Say& say, const std::stop_token& stop) const;
  // Options for `create` and `build`.
  Strings limits() const;
};

// With its registry, which podman does not assume to be Docker ForgeServer as docker does.
std::string qualified_image(const std::string& image);

}  // namespace wheelmill::agent
