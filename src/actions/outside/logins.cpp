// Replaces the actions that log in to a cloud or a container registry. They contact no service.
#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "forge/server/service_redirects.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_login(Step& step) {
  step.did_nothing("a rehearsal logs in to no service");
  return {};
}

// Later steps read the variables that the real action sets. service_redirects.hpp decides whether they get to
// see a key that is one of the run's secrets.
Result<> run_aws_login(Step& step) {
  const auto region = TRY(step.required("aws-region"));
  step.export_variable("AWS_REGION", region);
  step.export_variable("AWS_DEFAULT_REGION", region);
  const bool exports = to_lower(step.input("output-env-credentials")) != "false";
  const bool outputs = TRY(step.flag("output-credentials"));
  for (const std::string name : {"aws-access-key-id", "aws-secret-access-key", "aws-session-token"}) {
    const auto value =
        step.input("aws-access-key-id").empty() ? std::string(forge::placeholder_login) : step.input(name);
    if (value.empty()) continue;
    if (exports) step.export_variable(to_upper(replace_all(name, "-", "_")), value);
    if (outputs) step.set_output(name, value);
  }
  step.set_output("aws-account-id", "000000000000");
  return run_login(step);
}

}  // namespace

Implementation login() { return {.run = run_login}; }
Implementation aws_login() { return {.run = run_aws_login}; }

}  // namespace wheelmill::actions
