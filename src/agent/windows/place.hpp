// Sets up a job's home, workspace and environment on Windows. This is the counterpart of isolation/place.hpp,
// which uses POSIX calls.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// Returns this process's environment variables.
StringMap user_environment();

// Creates the job's directories in `directory`. Also creates the tool cache, which outlives the job as it
// does on a self-hosted runner.
Result<JobPlace> set_up_windows_job(const JobSpec& spec, const std::string& directory,
                                    const std::string& tool_cache);

}  // namespace wheelmill::agent
