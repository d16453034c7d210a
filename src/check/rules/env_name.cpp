// env-name: reports a key of `env` that a script cannot read as an environment variable.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void check_env_keys(Subject& subject, const Template& env) {
  for (const auto& entry : env.entries) {
    const auto& name = entry.key.text;
    if (entry.inserts || entry.key.form != Form::literal || name.find_first_of("=& \t") == std::string::npos)
      continue;
    subject.warning(entry.key.span,
                    fail("invalid environment variable name {}", quote(name))
                        .help("write NAME: VALUE, with letters, digits and \"_\" in the name"));
  }
}

}  // namespace

void check_env_name(Subject& subject) {
  check_env_keys(subject, subject.workflow.env);
  for (const auto& job : subject.jobs) {
    check_env_keys(subject, job.job->env);
    check_env_keys(subject, job.job->container["env"]);
    for (const auto& service : job.job->services.entries) check_env_keys(subject, service.value["env"]);
    for (const auto& step : job.steps) check_env_keys(subject, step.step->env);
  }
}

}  // namespace wheelmill::check
