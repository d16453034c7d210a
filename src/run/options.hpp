// The settings of one run, after the command line and the configuration files have been merged. They are
// plain data, so the scheduler does not depend on where a setting came from.
#pragma once

#include "backend/container_policy.hpp"
#include "backend/runners.hpp"
#include "plan/plan.hpp"

namespace wheelmill::run {

struct Options {
  backend::Runners runners;
  backend::ContainerPolicy containers;
  std::string agent_program;
  agent::JobSpec job_spec;
  size_t parallel_jobs = 1;
  StringMap secrets;
  StringMap environment;  // Lies beneath the workflow's own `env`.
  plan::Selection selection;
  bool builtins = true;          // Otherwise the real actions run.
  StringMap aliases;             // A fork, in lower case, to the built-in action that stands in for it.
  std::string groups_directory;  // For this repository's concurrency groups.
};

}  // namespace wheelmill::run
