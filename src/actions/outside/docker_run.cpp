// addnab/docker-run-action. The real action needs docker's socket. This one calls the job's own `docker`, so
// the container follows the job's policy and uses the compile cache.

#include "actions/builtins.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_in_container(Step& step) {
  if (!step.input("username").empty()) step.note("addnab/docker-run-action did not log in to a registry");
  Strings command{"docker", "run"};
  const auto options = step.input("options");
  // Like the real action, this splits at every space, and ignores quotes.
  for (const auto word : split_words(options)) command.emplace_back(word);
  if (const auto network = step.input("docker_network"); !network.empty())
    command.push_back("--network=" + network);
  command.insert(command.end(), {"--entrypoint=" + step.input("shell"), TRY(step.required("image")), "-c",
                                 replace_all(step.input("run"), "\\n", ";")});
  constexpr double no_time_limit = 1e8;
  const int status = TRY(step.execute({command}, no_time_limit)).value_or(1);
  if (status != 0) return fail("the container ended with status {}", status);
  return {};
}

}  // namespace

Implementation docker_run() { return {.run = run_in_container, .needs_linux = true}; }

}  // namespace wheelmill::actions
