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
  StringMap environment;  // Environment variables for all jobs. The workflow's own `env` overrides them.
  plan::Selection selection;
  bool builtins = true;    // If false, the real actions run in place of the built-in ones.
  StringMap aliases;       // Maps the lower-case name of a fork to the built-in action that replaces it.
  std::string run_number;  // Empty outside a recorded run.
  std::string groups_directory;  // Holds the lock files of this repository's concurrency groups.
  std::string source_directory;  // The user's project.
  std::string wheels_directory;  // Where the wheels of failed jobs are saved. If empty, they are not saved.
};

}  // namespace wheelmill::run
