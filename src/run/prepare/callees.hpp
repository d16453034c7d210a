// Loads the reusable workflows that a run calls.
//
// Each file is read once, so the checks before the run and all calls during the run see the same workflow.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "actions/checkout/repositories.hpp"
#include "plan/plan.hpp"
#include "run/prepare/origin_repository.hpp"
#include "run/prepare/replacements.hpp"
#include "store/runs/definition.hpp"
#include "workflow/load.hpp"

namespace wheelmill::run {

// GitHub's limit on nested workflows. The top-level workflow counts as one.
inline constexpr int max_call_depth = 10;

class Callees {
 public:
  // Local workflows are read from `directory`, like the top-level workflow.
  Callees(std::string directory, store::Definition& definition, Replacements& replacements)
      : directory_(std::move(directory)), definition_(definition), replacements_(replacements) {}

  // The loaded workflow may contain errors. `repositories` may be null for a local workflow.
  Result<const workflow::LoadedWorkflow*> find(const OriginRepository& origin, const std::string& path,
                                               actions::Repositories* repositories,
                                               const std::stop_token& stop);

  // Finds the workflow that `job` calls, for the planner. An invalid workflow or call is an error.
  Result<plan::Callee> find_for_plan(const plan::Callee& caller, const workflow::Job& job,
                                     actions::Repositories* repositories, const std::stop_token& stop);

  // Returns the errors that GitHub would report in the local workflows that `workflow` calls, at any depth.
  std::vector<Error> check_local_calls(const workflow::Workflow& workflow);

 private:
  void check_local_calls(const workflow::Workflow& workflow, const workflow::Template& granted, int depth,
                         std::set<std::pair<std::string, int>>& seen, std::vector<Error>& errors);

  std::string directory_;
  store::Definition& definition_;
  Replacements& replacements_;
  std::mutex mutex_;
  std::map<std::string, workflow::LoadedWorkflow> loaded_;
};

}  // namespace wheelmill::run
