#include "run/state.hpp"

#include "run/job_containers.hpp"

namespace wheelmill::run {

void JobState::export_variable(const std::string& name, std::string value) {
  if (equal_ignoring_case(name, "NODE_OPTIONS")) {
    log.error({"a step cannot export NODE_OPTIONS"});
  } else {
    env[name] = std::move(value);
  }
}

void JobState::add_path(const std::string& folder) {
  std::erase(path, folder);
  path.push_back(folder);
}

expr::Scope current_scope(const JobState& job, const Frame& frame, const expr::Object& github,
                          const StringMap& env, store::Conclusion status) {
  using store::Conclusion;
  auto scope = job.scope;
  scope.contexts.set("github", github);
  scope.contexts.set("env", expr::object_of(env, expr::KeyCase::exact));
  scope.contexts.set("job", job_context(job.session.place(), name_of(job.status)));
  scope.contexts.set("steps", frame.steps);
  if (frame.inputs) scope.contexts.set("inputs", *frame.inputs);
  scope.status = {status == Conclusion::success, status == Conclusion::failure,
                  job.status == Conclusion::cancelled};
  return scope;
}

}  // namespace wheelmill::run
