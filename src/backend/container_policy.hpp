// Applies the user's container policy to a workflow's `container` or service. The policy itself is in the
// agent, which also applies it to the containers that steps start.
#pragma once

#include "agent/containers/policy.hpp"

namespace wheelmill::backend {

using agent::ContainerPolicy;
using agent::ReviewedContainer;
using agent::Role;

// A container's settings as written in the workflow.
struct ContainerSettings {
  std::string options;
  Strings ports;
  Strings volumes;
};

Result<std::vector<agent::ContainerOption>> parse_container_options(std::string_view text);

// See `agent::review_options`.
Result<ReviewedContainer> review_container(const ContainerSettings& words, Role role, bool has_gpus,
                                           const ContainerPolicy& policy);

}  // namespace wheelmill::backend
