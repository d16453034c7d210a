// env-name: reports a key of `env` that a script cannot read as an environment variable.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void judge_env_names(Subject& subject, const Template& env) {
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
  judge_env_names(subject, subject.workflow.env);
  for (const auto& job : subject.jobs) {
    judge_env_names(subject, job.job->env);
    judge_env_names(subject, job.job->container["env"]);
    for (const auto& service : job.job->services.entries) judge_env_names(subject, service.value["env"]);
    for (const auto& step : job.steps) judge_env_names(subject, step.step->env);
  }
}

}  // namespace wheelmill::check
