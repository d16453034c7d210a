// Reads called workflows for the planner, before a run has its own directory and services.
#pragma once

#include "app/prepare/preparation.hpp"
#include "base/files.hpp"

namespace wheelmill::app {

// It has the form of `plan::Surroundings::find_callee`.
class CalleeFinder {
 public:
  CalleeFinder(Preparation& prepared, Fetching fetching) : prepared_(prepared), fetching_(fetching) {}

  Result<plan::Callee> operator()(const plan::Callee& caller, const workflow::Job& job);

 private:
  Result<> prepare_to_fetch(const std::string& repository);

  Preparation& prepared_;
  Fetching fetching_;
  std::map<std::string, Error> failures_;  // A fetch that has failed is not tried again for each cell.
  // These exist only after a workflow of another repository has been asked for.
  std::optional<TemporaryDirectory> scratch_;
  std::optional<store::Snapshot> snapshot_;
  std::optional<actions::Repositories> repositories_;
};

}  // namespace wheelmill::app
