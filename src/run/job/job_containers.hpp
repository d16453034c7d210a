// From a job's `container` and `services` to what the agent is asked for, and back to the `job` context.
#pragma once

#include "run/job/job.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// The user's rules apply, and the log notes what they changed.
Result<> add_containers(const Options& options, const Assignment& assignment, const backend::Offer& offer,
                        JobLog& log, agent::JobSpec& spec);

// `image`, or the one that the user has put in its place, which the log then notes.
std::string image_to_use(const std::string& image, const backend::ContainerPolicy& policy, JobLog& log);

// What those rules refuse, as far as it is written out.
std::vector<Error> refused_container_options(const workflow::Job& job,
                                             const backend::ContainerPolicy& policy);

// The `job` context.
json::Object job_context(const agent::JobPlace& place, std::string_view status);

}  // namespace wheelmill::run
