// The reusable workflows that a run calls, each read once.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "actions/checkout/repositories.hpp"
#include "run/prepare/origin_repository.hpp"
#include "run/prepare/replacements.hpp"
#include "store/runs/definition.hpp"
#include "workflow/load.hpp"

namespace wheelmill::run {

// GitHub's limit, counting the first workflow.
inline constexpr int deepest_call = 10;

class Callees {
 public:
  // The run's own workflows are read from `directory`, as the first one was.
  Callees(std::string directory, store::Definition& definition, Replacements& replacements)
      : directory_(std::move(directory)), definition_(definition), replacements_(replacements) {}

  // The result may hold errors. `repositories` may be null for a workflow of the run's own.
  Result<const workflow::LoadedWorkflow*> find(const Home& home, const std::string& path,
                                               actions::Repositories* repositories,
                                               const std::stop_token& stop);

  // What GitHub would reject in the workflows of the run's own that `workflow` calls, at any depth.
  std::vector<Error> check_own(const workflow::Workflow& workflow);

 private:
  void check_own(const workflow::Workflow& workflow, const workflow::Template& granted, int depth,
                 std::set<std::pair<std::string, int>>& seen, std::vector<Error>& errors);

  std::string directory_;
  store::Definition& definition_;
  Replacements& replacements_;
  std::mutex mutex_;
  std::map<std::string, workflow::LoadedWorkflow> loaded_;
};

}  // namespace wheelmill::run
