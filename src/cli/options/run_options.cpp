#include "cli/options/run_options.hpp"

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
      {"workflow", "FILE", "A workflow file, or its name in .github/workflows; by default the only one",
       &a.workflow},
      {"-W,--workflows", "PATH", "The workflow's file, or a directory with one workflow", &a.workflow_path},
      {"--act", "", "Read act's .actrc, .secrets, .vars, .env and .input", &a.act},
      {"--json", "", "Print one JSON document; logs go to standard error", &a.json},
      {"--event",
       "NAME",
       "The event, whose filters then apply; by default one that the workflow accepts",
       &a.event,
       false,
       {"push", "pull_request", "release", "schedule", "workflow_call", "workflow_dispatch"}},
      {"--activity", "TYPE", "The event's activity type, such as opened", &a.activity},
      {"-e,--eventpath,--event-file", "FILE", "JSON whose members replace those of the event's payload",
       &a.event_file},
      {"--ref", "REF", "A branch, tag or commit; a refs/tags/NAME that does not exist is rehearsed", &a.ref},
      {"--base", "BRANCH", "The branch that a pull request targets; by default main or master", &a.base},
      {"--repository", "OWNER/NAME", "The repository's name; by default origin's", &a.repository},
      {"--input", "K=V", "An input of workflow_dispatch or workflow_call", &a.inputs},
      {"-s,--secret", "K=V", "A secret; K alone reads that variable, or else asks", &a.secrets},
      {"--secret-file", "FILE", "Secrets as lines of K=V, in quotes where a value has several lines",
       &a.secret_files},
      {"--var", "K=V", "A member of the vars context", &a.variables},
      {"--env", "K=V", "A variable for every job", &a.environment},
      {"--input-file", "FILE", "Inputs, written as in --secret-file", &a.input_files},
      {"--var-file", "FILE", "Members of the vars context, likewise", &a.variable_files},
      {"--env-file", "FILE", "Variables for every job, likewise", &a.environment_files},
      {"-j,--job", "ID", "Only this job, and those that it needs", &a.jobs},
      {"--matrix", "K=V", "Only the cells with this value", &a.matrix},
      {"--runner", "LABEL=BACKEND",
       "Run jobs with this label on sandbox, host, slurm[:PARTITION], ssh:HOST or wine", &a.runners},
      {"-P,--platform", "LABEL=IMAGE",
       "Run jobs with this label in an image, or with -self-hosted on the host", &a.platforms},
      {"--backend",
       "BACKEND",
       "For the labels that mean this machine: by default sandbox",
       &a.backend,
       false,
       {"sandbox", "host", "slurm"}},
      {"--parallel", "N", "How many cells run at once; by default one for each CPU, from 4 to 16",
       &a.parallel},
      {"--mirror", "OWNER/NAME=DIRECTORY", "Check this repository out from a local copy", &a.mirrors},
      {"--mount", "PATH", "Show a file or directory in the sandbox; changes to it are thrown away",
       &a.mounts},
      {"--image", "IMAGE=OTHER", "Use another container image in this one's place", &a.images},
      {"--drop-option", "OPTION", "Leave this option of containers out, such as device or device=/dev/kfd",
       &a.dropped_options},
      {"--allow-option", "OPTION", "Let containers have one that opens this machine, such as privileged",
       &a.allowed_options},
      {"--allow-docker", "", "Let steps use this machine's docker or podman", &a.allow_docker},
      {"--offline", "", "Give jobs no network, and fetch nothing", &a.offline},
      {"--no-compile-cache", "", "Leave compilers alone", &a.no_compile_cache},
      {"--no-builtin", "", "Run the real actions in place of the built-in ones", &a.no_builtin},
      {"--allow-root", "", "On the host back end, let jobs use sudo or run as root", &a.allow_root},
      {"--share-credentials", "", "Let jobs have the passwords in your proxy and index addresses",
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
                     {"--pause-on-failure", "", "When a step fails, offer a shell in its job and another try",
                      &arguments.pause_on_failure},
                 });
  return options;
}

}  // namespace wheelmill::cli
