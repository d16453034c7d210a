#include "cli/program.hpp"

namespace wheelmill::cli {

// Every command, in the order of --help. To add a command, define `Command NAME_command()` in
// commands/NAME_command.cpp, and add a line here.
#define FOR_EACH_COMMAND(DO) \
  DO(init_command)           \
  DO(matrix_command)         \
  DO(check_command)          \
  DO(plan_command)           \
  DO(run_command)            \
  DO(runs_command)           \
  DO(logs_command)           \
  DO(report_command)         \
  DO(artifacts_command)      \
  DO(rerun_command)          \
  DO(shell_command)          \
  DO(eval_command)           \
  DO(exec_command)           \
  DO(wheel_command)          \
  DO(release_command)        \
  DO(index_command)          \
  DO(serve_command)          \
  DO(cache_command)          \
  DO(doctor_command)         \
  DO(completions_command)    \
  DO(manual_command)

#define DECLARE_COMMAND(function) Command function();
FOR_EACH_COMMAND(DECLARE_COMMAND)
#undef DECLARE_COMMAND

const Command& root_command() {
#define CALL_COMMAND(function) function(),
  static const Command root{.name = "wheelmill",
                            .description =
                                "Runs GitHub Actions workflows on this machine, and shares compiled kernels "
                                "between the jobs of a matrix.",
                            .examples = {{"Write a workflow for the extension in this directory",
                                          "init --torch 2.11 --python 3.12"},
                                         {"Run the workflow, and rehearse its release without publishing",
                                          "run wheels --ref refs/tags/v1.0"},
                                         {"Serve the wheels to pip", "serve"}},
                            .subcommands = {FOR_EACH_COMMAND(CALL_COMMAND)}};
#undef CALL_COMMAND
  return root;
}

std::string_view program_version() { return WHEELMILL_VERSION; }

}  // namespace wheelmill::cli
