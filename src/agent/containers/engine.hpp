// Runs podman or docker through its command line, which is almost the same for both programs.
#pragma once

#include <functional>
#include <stop_token>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {

// A callback that receives output as it is produced.
using OutputSink = std::function<void(std::string_view)>;

struct ContainerEngine {
  std::string program;
  bool is_podman = false;
  Strings global_options;  // They come before each subcommand.

  // `wanted` is a program name or a path. If it is empty, podman is tried first and then docker.
  static Result<ContainerEngine> find(const std::string& wanted);

  // Returns the engine's command line. `variables` are added to this process's environment.
  Command command(Strings arguments, StringMap variables = {}) const;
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
  // Whether the engine would limit a container's number of threads, and lets an option lift that limit.
  bool limits_threads() const;
  // Returns `build` and the options that every build needs.
  Strings build_command(bool offline) const;
  // Returns the environment variables for `build`. They may name a file that this writes to `scratch`.
  Result<StringMap> build_variables(const std::string& scratch) const;
  // Returns the options that set these environment variables in a container. The values stay off the command
  // line, which every user can read: they go into a file in `scratch`, or into `passed_on`, which the engine
  // must get as its own environment variables.
  static Result<Strings> environment_options(const StringMap& environment, const std::string& scratch,
                                             StringMap& passed_on);
};

// Returns where an image's tag or digest starts, or npos if the name has neither.
size_t end_of_repository(std::string_view name);

// Adds the registry to an image name. docker assumes Docker Hub, but podman does not.
std::string qualified_image(const std::string& image);

}  // namespace wheelmill::agent
