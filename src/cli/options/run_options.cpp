#include "cli/options/run_options.hpp"

#include "cli/options/remote_options.hpp"

namespace wheelmill::cli {

std::vector<Option> compile_flag_options(app::CompileFlags& flags) {
  std::vector<Option> options;
  options.reserve(app::all_compile_flags().size());
  for (const auto& flag : app::all_compile_flags())
    options.push_back({flag.name, flag.value_name, flag.help, &flags[flag.name]});
  return options;
}

std::vector<Option> plan_options_for(app::Arguments& arguments) {
  auto& a = arguments;
  std::vector<Option> options{
      {"workflow", "FILE", "A workflow file, or its name in .github/workflows; optional if there is only one",
       &a.workflow},
      {"-W,--workflows", "PATH", "A workflow file, or a directory with one workflow, as in act",
       &a.workflow_path},
      {"--act", "", "Read act's .actrc, .secrets, .vars, .env and .input", &a.act},
      {"--json", "", "Print one JSON document; logs go to standard error", &a.json},
      {"--event",
       "NAME",
       "The event that triggers the run; its filters apply. By default an event that the workflow accepts",
       &a.event,
       false,
       {"push", "pull_request", "release", "schedule", "workflow_call", "workflow_dispatch"}},
      {"--activity", "TYPE", "The event's activity type, such as opened", &a.activity},
      {"-e,--eventpath,--event-file", "FILE",
       "A JSON file whose fields override those of the event's payload", &a.event_file},
      {"--ref", "REF", "The branch, tag or commit to run on; refs/tags/NAME does not need to exist", &a.ref},
      {"--base", "BRANCH", "The branch that a pull request targets; by default main or master", &a.base},
      {"--repository", "OWNER/NAME", "The repository's name; by default taken from the remote origin",
       &a.repository},
      {"--input", "K=V", "Set an input of workflow_dispatch or workflow_call", &a.inputs},
      {"-s,--secret", "K=V",
       "Set a secret; K alone reads the environment variable K, or prompts for the value", &a.secrets},
      {"--secret-file", "FILE", "Read secrets from a file of K=V lines; quote a value that has several lines",
       &a.secret_files},
      {"--var", "K=V", "Set a variable in the vars context", &a.variables},
      {"--env", "K=V", "Set an environment variable for every job", &a.environment},
      {"--input-file", "FILE", "Read inputs from a file of K=V lines", &a.input_files},
      {"--var-file", "FILE", "Read variables of the vars context from a file of K=V lines",
       &a.variable_files},
      {"--env-file", "FILE", "Read environment variables from a file of K=V lines", &a.environment_files},
      {"-j,--job", "ID", "Run only this job and the jobs that it needs", &a.jobs},
      {"--matrix", "K=V", "Run only the cells (matrix combinations) with this value", &a.matrix},
      {"--only-runnable", "", "Run only the cells that have a runner, and name the others", &a.only_runnable},
      {"--runner", "LABEL=BACKEND",
       "Run jobs with this runner label on sandbox, host, slurm[:PARTITION], ssh:HOST or wine", &a.runners},
      {"-P,--platform", "LABEL=IMAGE",
       "Run jobs with this runner label in a container image; the image -self-hosted means the host",
       &a.platforms},
      {"--backend",
       "BACKEND",
       "The back end for runner labels that match this machine, such as ubuntu-latest; by default sandbox",
       &a.backend,
       false,
       {"sandbox", "host", "slurm"}},
      {"--parallel", "N", "How many cells run at once; by default one for each CPU, from 4 to 16",
       &a.parallel},
      {"--mirror", "OWNER/NAME=DIRECTORY", "Check out this repository from a local copy", &a.mirrors},
      {"--mount", "PATH", "Make a file or directory visible in the sandbox; changes to it are discarded",
       &a.mounts},
      {"--image", "IMAGE=OTHER", "Use the container image OTHER instead of IMAGE", &a.images},
      {"--drop-option", "OPTION", "Ignore this container option, such as device or device=/dev/kfd",
       &a.dropped_options},
      {"--allow-option", "OPTION",
       "Allow a container option that gives access to this machine, such as privileged", &a.allowed_options},
      {"--allow-docker", "", "Let steps use this machine's docker or podman", &a.allow_docker},
      {"--offline", "", "Disable the network in jobs, and download nothing", &a.offline},
      {"--no-compile-cache", "", "Disable the compile cache", &a.no_compile_cache},
      {"--no-builtin", "", "Run the real actions instead of the built-in ones", &a.no_builtin},
      {"--no-sandbox", "", "Run all jobs as the host back end does, also those on Slurm nodes and SSH hosts",
       &a.no_sandbox},
      {"--allow-root", "", "On the host back end, let jobs use sudo or run as root", &a.allow_root},
      {"--share-credentials", "", "Give jobs the passwords in your proxy and package index URLs",
       &a.share_credentials},
  };
  for (auto& option : compile_flag_options(a.compile_flags)) options.push_back(std::move(option));
  return options;
}

std::vector<Option> run_options_for(app::Arguments& arguments) {
  auto options = plan_options_for(arguments);
  options.insert(options.end(),
                 {
                     {"--logs", "", "Print every log line, even on a terminal", &arguments.logs},
                     {"--strict", "", "Fail the run when the audit finds an error in an uploaded wheel",
                      &arguments.strict},
                     {"--pause-on-failure", "",
                      "When a step fails, pause and offer to open a shell or to retry the step",
                      &arguments.pause_on_failure},
                 });
  for (auto& option : remote_options(arguments.remote)) options.push_back(std::move(option));
  options.push_back(compile_on_option(arguments.compile_on));
  return options;
}

}  // namespace wheelmill::cli
