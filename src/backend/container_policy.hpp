// Decides which options a workflow's containers may use, because some options give access to the whole
// machine. Only the user sets this policy. A repository cannot change it.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

// A rule is an option's long name, such as "privileged", or a name and a value, such as "device=/dev/kfd". A
// "volume" rule names a directory and covers everything inside it.
struct ContainerPolicy {
  StringMap images;  // Maps an image in the workflow to the image to use instead.
  Strings allowed;
  Strings dropped;
  bool allow_docker = false;

  std::string image_for(const std::string& image) const;
};

// A container's settings as written in the workflow.
struct ContainerSettings {
  std::string options;
  Strings ports;
  Strings volumes;
};

enum class Role { job, service };

struct ReviewedContainer {
  agent::Container container;  // Only the options, ports, volumes and entry point are set.
  agent::GpuRequest gpus;      // The GPUs that the options request.
  Strings dropped;             // The options that the user's rules removed.
};

// An option that is not known to be harmless is an error, unless a rule allows it. If `has_gpus` is set, the
// runner provides the job's GPUs, and options that name GPUs are dropped.
Result<ReviewedContainer> review_container(const ContainerSettings& words, Role role, bool has_gpus,
                                           const ContainerPolicy& policy);

}  // namespace wheelmill::backend
