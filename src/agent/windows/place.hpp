// What a job gets on Windows: a home, a workspace and an environment.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// This process's variables.
StringMap user_environment();

// Makes the job's directories in `directory`, and its tool cache, which as on a runner of one's own outlasts
// it.
Result<JobPlace> furnish_on_windows(const JobSpec& spec, const std::string& directory,
                                    const std::string& tool_cache);

}  // namespace wheelmill::agent
