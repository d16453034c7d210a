// Decides which options a workflow's containers may use, because some options give access to the whole
// machine. Only the user sets this policy. A repository cannot change it.
#pragma once

#include "agent/containers/options.hpp"

namespace wheelmill::agent {

enum class Role { job, service };

struct ReviewedContainer {
  Container container;  // Only the options, ports, volumes and entry point are set.
  GpuRequest gpus;      // The GPUs that the options request.
  Strings dropped;      // The options that the user's rules removed.
};

// An option that is not known to be harmless is an error, unless a rule allows it. If `has_gpus` is set, the
// runner provides the job's GPUs, and options that name GPUs are dropped.
Result<ReviewedContainer> review_options(const std::vector<ContainerOption>& options, Role role,
                                         bool has_gpus, const ContainerPolicy& policy);

// Returns the rule that a user would write to allow the option.
std::string rule_for(const ContainerOption& option);

// Returns the first device node that the container names and this machine lacks.
std::optional<std::string> missing_device(const Container& container);

// `rules` is one of the lists of a ContainerPolicy.
bool matches_rule(const Strings& rules, const ContainerOption& option);

}  // namespace wheelmill::agent
