// `wheelmill run`: runs a workflow.
#include "cli/options/run_options.hpp"
#include "cli/terminal/terminal_run.hpp"

namespace wheelmill::cli {

Command run_command() {
  const auto arguments = std::make_shared<app::Arguments>();
  return {
      .name = "run",
      .description = "Run a workflow",
      .options = run_options_for(*arguments),
      .examples = {{"Run one matrix combination", "wheels --matrix python=3.12 --matrix torch=2.11"},
                   {"Rehearse a release without publishing it; the tag does not need to exist",
                    "wheels --ref refs/tags/v1.0"},
                   {"Use act's files and flags", "--act -W .github/workflows/ci.yml -s TOKEN"}},
      .run = [arguments] { return run_in_terminal(*arguments); },
  };
}

}  // namespace wheelmill::cli
