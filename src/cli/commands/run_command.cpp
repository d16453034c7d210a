// `wheelmill run`.
#include "cli/running.hpp"

namespace wheelmill::cli {

Command run_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"run", "Run a workflow", run_options_for(*arguments),
          [arguments] { return run_workflow(*arguments); }};
}

}  // namespace wheelmill::cli
