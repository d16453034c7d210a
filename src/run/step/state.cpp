#include "run/step/state.hpp"

#include <algorithm>

#include "run/job/job_containers.hpp"

namespace wheelmill::run {

void JobState::set_variable(StringMap& variables, const std::string& name, std::string value) const {
  const auto* spelling = &name;
  for (const auto* known : {&session.place().environment, &env, &std::as_const(variables)}) {
    if (!session.place().is_windows()) break;
    const auto same =
        std::ranges::find_if(*known, [&](const auto& item) { return equal_ignoring_case(item.first, name); });
    if (same != known->end()) spelling = &same->first;
  }
  variables[*spelling] = std::move(value);
}

void JobState::export_variable(const std::string& name, std::string value) {
  if (equal_ignoring_case(name, "NODE_OPTIONS")) {
    log.error({"a step cannot export NODE_OPTIONS"});
  } else {
    set_variable(env, name, std::move(value));
  }
}

void JobState::add_path(const std::string& directory) {
  std::erase(path, directory);
  path.push_back(directory);
}

json::Value env_context(const JobState& job, const StringMap& env) {
  return json::object_of(env,
                         job.session.place().is_windows() ? json::KeyCase::ignored : json::KeyCase::exact);
}

expr::Scope current_scope(const JobState& job, const Frame& frame, const json::Object& github,
                          const StringMap& env, store::Conclusion status) {
  using store::Conclusion;
  auto scope = job.scope;
  scope.contexts.set("github", github);
  scope.contexts.set("env", env_context(job, env));
  scope.contexts.set("job", job_context(job.session.place(), name_of(job.status)));
  scope.contexts.set("steps", frame.steps);
  if (frame.inputs) scope.contexts.set("inputs", *frame.inputs);
  scope.status = {status == Conclusion::success, status == Conclusion::failure,
                  job.status == Conclusion::cancelled};
  return scope;
}

}  // namespace wheelmill::run
