// A rehearsal has none of the user's credentials and no OpenID token. A built-in action needs neither, so
// only the other actions are examined, by their names and by the secrets that they are given.
#include <algorithm>

#include "agent/outer/gpus.hpp"
#include "app/preflight/cell_checks.hpp"
#include "check/outline.hpp"
#include "check/types/references.hpp"

namespace wheelmill::app {
namespace {

// Returns the first secret that the action's inputs use and that has no value, or an empty string.
std::string missing_secret_of(const ExaminedCell& cell, const workflow::UsesStep& action) {
  for (const auto& entry : action.with.entries) {
    for (const auto& expression : entry.value.expressions) {
      for (const auto name : check::members_read(expression.tree, "secrets")) {
        if (cell.job.plan->secrets[name].string().empty()) return std::string(name);
      }
    }
  }
  return {};
}

void check_action_login(ExaminedCell& cell, const check::CellStep& step) {
  const auto name = check::action_name(step.action->uses);
  if (name.empty() || cell.builtin_of(step) != nullptr) return;
  const auto secret = missing_secret_of(cell, *step.action);
  const bool is_login = std::ranges::any_of(
      agent::words_of_name(name.substr(name.find('/'))),
      [](const auto& word) { return check::is_any_of(word, "login auth credentials attest deploy"); });
  if (!is_login && secret.empty()) return;

  // With --no-builtin, the table still tells which actions a rehearsal can leave out.
  const auto* builtin = workflow::find_builtin_action(name);
  const auto* without_flag = builtin != nullptr ? ", or run without --no-builtin" : "";
  auto failure = is_login
                     ? fail("{} logs in to an outside service with {}", describe(step), name)
                     : fail("{} passes the secret {}, which is empty, to {}", describe(step), secret, name);
  cell.add("login", is_login && (!secret.empty() || cell.prepared.options.job_spec.offline), step,
           std::move(failure).help("a rehearsal has no credentials; skip the step in wheelmill.toml{}",
                                   without_flag))
      .replacement = cell.lines_to_skip(step, "it needs a login");
}

// Returns the name of the outside service that the command needs a login for, or an empty string.
std::string service_of(const check::CellCommand& command) {
  const auto& program = command.program;
  if (command.has("--version") || command.has("--no-sign-request") || command.has("configure")) return {};
  // Requests to S3 go to the forge.
  if (program == "aws") return command.has("s3") || command.has("s3api") ? "" : "AWS";
  if (program == "az") return "Azure";
  if (program == "gcloud" || program == "gsutil") return "Google Cloud";
  const bool publishes = command.has("upload") || command.has("push") || command.has("login");
  if (publishes && check::is_any_of(program, "hf huggingface-cli")) return "Hugging Face";
  if (publishes && check::is_any_of(program, "docker podman")) return "a container registry";
  return publishes && program == "anaconda" ? "anaconda.org" : "";
}

void check_command_logins(ExaminedCell& cell, const check::CellStep& step) {
  for (const auto& command : step.commands) {
    const auto service = service_of(command);
    if (service.empty()) continue;
    const auto skip = cell.lines_to_skip(step, "it needs a login");
    cell.add("login", command.is_certain, step,
             fail("{} runs {}, which needs a login to {}", describe(step), command.program, service)
                 .help("a rehearsal has no credentials; {} the step in wheelmill.toml",
                       skip.empty() ? "replace" : "skip"))
        .replacement = skip;
  }
}

}  // namespace

void check_logins(ExaminedCell& cell) {
  for (const auto& step : cell.steps) {
    if (step.action != nullptr) check_action_login(cell, step);
    check_command_logins(cell, step);
  }
}

}  // namespace wheelmill::app
