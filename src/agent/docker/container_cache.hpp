// Gives the compile cache to a container that a build starts. The container gets four mounts and the
// launcher's environment variables, so its compiles share the build's cache, ledger, log and helper.
#pragma once

#include <functional>

#include "agent/containers/engine.hpp"
#include "agent/containers/options.hpp"

namespace wheelmill::agent {

struct ContainerCache {
  Strings mounts;  // Options for `create`.
  StringMap variables;
};

struct CacheRequest {
  std::string image;  // It must be on the machine.
  std::vector<ContainerOption> options;
  StringMap container_environment;  // The environment variables that the options set.
  StringMap build_environment;      // Those of the process that starts the container.
  // Returns the path at which the engine finds one of the build's directories.
  std::function<Result<std::string>(const std::string&)> locate;
};

// Starts a short-lived container to test that the hook loads in the image. Returns nothing if it does not, or
// if the build has no cache.
std::optional<ContainerCache> lend_cache(const ContainerEngine& engine, const CacheRequest& request);

// The work of `wheelmill-agent probe-hook` in that container. It prints the image's own LD_PRELOAD.
Result<int> probe_hook();

// No hook is loaded yet when the engine starts a container's command. So if that command is a compiler, it
// must be given to the launcher by putting `launcher_words` before it.
bool needs_launcher(const std::string& program);
Strings launcher_words();
// Whether the image passes a container's command to a program of its own.
bool has_entrypoint(const ContainerEngine& engine, const std::string& image);

// Removes the hook from a value of LD_PRELOAD.
std::string without_hook(std::string_view preload);

}  // namespace wheelmill::agent
