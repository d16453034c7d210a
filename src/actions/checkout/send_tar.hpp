// Copies the files of a repository or an action into a job.
//
// One archive is faster to send than many files. For a Windows job, the engine unpacks the archive itself and
// sends the files one by one.
#pragma once

#include "agent/protocol/client.hpp"

namespace wheelmill::actions {

// Unpacks a local tar file from `git archive` into a directory of the job.
Result<> send_tar(agent::Client& job, const agent::JobPlace& place, const std::string& tar,
                  const std::string& directory, const std::stop_token& stop);

}  // namespace wheelmill::actions
