#include "run/prepare/callees.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::run {
namespace {

constexpr size_t max_callees = 50;

Result<std::string> fetch_workflow(actions::Repositories& repositories, const OriginRepository& origin,
                                   const std::string& path, const std::stop_token& stop) {
  const auto remote = TRY(repositories.origin_of(origin.repository));
  const auto fetched = TRY(repositories.fetch(remote, {origin.ref}, stop));
  const auto text = fetched.git({"cat-file", "blob", fmt::format("{}:{}", fetched.commit, path)});
  if (!text) return fail("{} has no file {} at {}", origin.repository, path, origin.ref);
  return *text + "\n";
}

}  // namespace

Result<const workflow::LoadedWorkflow*> Callees::find(const OriginRepository& origin, const std::string& path,
                                                      actions::Repositories* repositories,
                                                      const std::stop_token& stop) {
  const bool own = origin.repository.empty();
  const auto name = own ? path : fmt::format("{}/{}@{}", origin.repository, path, origin.ref);
  const std::lock_guard lock(mutex_);
  if (const auto found = loaded_.find(name); found != loaded_.end()) return &found->second;
  if (loaded_.size() == max_callees) return fail("a run may call at most {} workflow files", max_callees);
  const auto bytes = TRY(own ? definition_.read(join_path(directory_, path))
                             : fetch_workflow(*repositories, origin, path, stop));
  auto& loaded = loaded_[name] = workflow::load_workflow(name, bytes);
  if (loaded.errors.empty()) loaded.errors = replacements_.apply(loaded.workflow);
  return &loaded;
}

Result<plan::Callee> Callees::find_for_plan(const plan::Callee& caller, const workflow::Job& job,
                                            actions::Repositories* repositories,
                                            const std::stop_token& stop) {
  const auto origin = origin_repository_of(job.call->uses, {caller.repository, caller.ref});
  const auto* loaded = TRY(find(origin, job.call->uses.path, repositories, stop));
  const auto errors = loaded->errors.empty()
                          ? workflow::check_call(*caller.workflow, job, {}, loaded->workflow)
                          : loaded->errors;
  if (!errors.empty()) return Failure(errors.front());
  return plan::Callee{&loaded->workflow, origin.repository, origin.ref};
}

void Callees::check_local_calls(const workflow::Workflow& workflow, const workflow::Template& granted,
                                int depth, std::set<std::pair<std::string, int>>& seen,
                                std::vector<Error>& errors) {
  for (const auto& job : workflow.jobs) {
    if (!job.call || job.call->uses.kind == workflow::UsesKind::repository) continue;
    const auto& uses = job.call->uses;
    const auto callee = depth < max_call_depth
                            ? find({}, uses.path, nullptr, {})
                            : fail("reusable workflows may nest at most {} levels deep", max_call_depth);
    if (!callee) {
      errors.push_back({callee.error().message, "", workflow.file, uses.span});
      continue;
    }
    const auto& permissions = workflow::permissions_of(workflow, job, granted);
    const auto found = (*callee)->errors.empty()
                           ? workflow::check_call(workflow, job, permissions, (*callee)->workflow)
                           : (*callee)->errors;
    for (const auto& error : found) {
      const auto same = [&](const Error& other) {
        return std::tie(other.file, other.span, other.message) ==
               std::tie(error.file, error.span, error.message);
      };
      if (std::ranges::none_of(errors, same)) errors.push_back(error);
    }
    if (found.empty() && seen.emplace(uses.path, depth).second)
      check_local_calls((*callee)->workflow, permissions, depth + 1, seen, errors);
  }
}

std::vector<Error> Callees::check_local_calls(const workflow::Workflow& workflow) {
  std::set<std::pair<std::string, int>> seen;
  std::vector<Error> errors;
  check_local_calls(workflow, {}, 1, seen, errors);
  return errors;
}

}  // namespace wheelmill::run
