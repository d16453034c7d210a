// Puts the files of a repository or an action into a job.
#pragma once

#include "agent/protocol/client.hpp"

namespace wheelmill::actions {

// Unpacks a tar file of this machine, as `git archive` makes it, into a directory of the job.
Result<> send_tar(agent::Client& job, const agent::JobPlace& place, const std::string& tar,
                  const std::string& directory, const std::stop_token& stop);

}  // namespace wheelmill::actions
