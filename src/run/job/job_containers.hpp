// Translates a job's `container` and `services` into the request for the agent, and the agent's reply into
// the `job` context. The user's container policy is applied here, before anything reaches the machine.
#pragma once

#include "run/job/job.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Adds the job's container and services to `spec`. The log notes what the container policy changed.
Result<> add_containers(const Options& options, const Assignment& assignment, const backend::Offer& offer,
                        JobLog& log, agent::JobSpec& spec);

// Returns `image`, or the replacement that the user configured for it. The log notes a replacement.
std::string image_to_use(const std::string& image, const backend::ContainerPolicy& policy, JobLog& log);

// Returns the options, ports and volumes that the policy refuses. Values with expressions are checked later.
std::vector<Error> refused_container_options(const workflow::Job& job,
                                             const backend::ContainerPolicy& policy);

// Builds the `job` context.
json::Object job_context(const agent::JobPlace& place, std::string_view status);

}  // namespace wheelmill::run
