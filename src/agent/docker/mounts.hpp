// Translates the mounts of a job's `docker run`, whose sources are paths in the job.
#pragma once

#include "agent/docker/subcommands.hpp"

namespace wheelmill::agent {

// Returns the --volume option that means the same as a --mount option. Returns any other option unchanged,
// and also a mount with settings that --volume lacks.
ContainerOption as_volume_option(const ContainerOption& option);

// Returns the engine's option for a --volume whose source is in the job. Returns nothing for a named volume,
// and for a directory of the machine that the user has allowed: the container policy judges those.
Result<std::optional<std::string>> mount_from_job(const SubcommandCall& call, const ContainerOption& volume);

}  // namespace wheelmill::agent
