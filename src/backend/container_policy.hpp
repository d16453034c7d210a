// What the user lets a workflow's containers have. A repository cannot change it.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

// A rule is an option's long name, as "privileged", or that with a value, as "device=/dev/kfd". A rule for
// "volume" names a directory, and covers what lies in it.
struct ContainerPolicy {
  StringMap images;  // The workflow's, to the one to use.
  Strings allowed;
  Strings dropped;
  bool allow_docker = false;

  std::string image_for(const std::string& image) const;
};

// As the workflow has them.
struct ContainerWords {
  std::string options;
  Strings ports;
  Strings volumes;
};

enum class Role { job, service };

struct ReviewedContainer {
  agent::Container container;  // With only its options, ports, volumes and entry point.
  agent::GpuWish gpus;         // What the options ask for.
  Strings dropped;             // By the user's rules.
};

// An option that opens the machine, or is not known to be harmless, is an error unless a rule allows it.
// With `has_gpus` the runner gives the job its GPUs, in place of the options that name any.
Result<ReviewedContainer> review_container(const ContainerWords& words, Role role, bool has_gpus,
                                           const ContainerPolicy& policy);

}  // namespace wheelmill::backend
