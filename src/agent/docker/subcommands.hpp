// The docker subcommands that a job may use without --allow-docker. The table in subcommands.cpp lists each
// with its options. No word of a call reaches the engine unless the subcommand's function has passed it on.
#pragma once

#include "agent/docker/docker_job.hpp"
#include "agent/docker/support.hpp"

namespace wheelmill::agent {

struct SubcommandCall {
  DockerJob& job;
  Caller& caller;
  std::string name;  // The subcommand's first name in the table.
  ParsedArguments parsed;

  // Returns the subcommand's name and its options, for the engine.
  Strings engine_words() const;
};

// Returns the call's exit status.
Result<int> run_docker_call(DockerJob& job, Caller& caller);

// In create.cpp:
Result<int> docker_create(const SubcommandCall& call);
// Returns the environment variables that --env and --env-file set.
Result<StringMap> variables_of(const SubcommandCall& call);

// In container_commands.cpp:
Result<int> docker_on_containers(const SubcommandCall& call);
Result<int> docker_attach(const SubcommandCall& call);
Result<int> docker_exec(const SubcommandCall& call);
Result<int> docker_cp(const SubcommandCall& call);
Result<int> docker_rm(const SubcommandCall& call);
Result<int> docker_ps(const SubcommandCall& call);
Result<int> docker_inspect(const SubcommandCall& call);

// In image_commands.cpp:
Result<int> docker_pull(const SubcommandCall& call);
Result<int> docker_images(const SubcommandCall& call);
Result<int> docker_tag(const SubcommandCall& call);
Result<int> docker_rmi(const SubcommandCall& call);
Result<int> docker_prune(const SubcommandCall& call);

// In build.cpp:
Result<int> docker_build(const SubcommandCall& call);

}  // namespace wheelmill::agent
