// Skips or replaces the steps and jobs that a repository's wheelmill.toml names, for example because they
// need a service that is not reachable here.
//
// The loaded workflow is rewritten before it is planned, so the scheduler needs no special cases and the
// workflow file stays unchanged.
#pragma once

#include <mutex>
#include <vector>

#include "store/runs/events.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::run {

inline constexpr const char* project_settings_file = "wheelmill.toml";

struct Replacement {
  Span span;             // The position of this replacement in wheelmill.toml.
  std::string workflow;  // A workflow's file name. If empty, every workflow that has the job matches.
  std::string job;

  // A step must match all of these fields that are set. If none is set, the whole job is selected.
  std::string id;
  std::string name;
  std::string uses;
  size_t index = 0;  // Counted from 1.

  bool skip = false;
  std::string script;
  std::string shell;
  std::string reason;

  bool means_job() const { return id.empty() && name.empty() && uses.empty() && index == 0; }
};

// Safe to use from several threads.
class Replacements {
 public:
  void add(Replacement replacement) { rules_.push_back(std::move(replacement)); }

  // Rewrites the workflow. A replacement that matches no step, or several steps, is an error.
  std::vector<Error> apply(workflow::Workflow& workflow);
  std::vector<store::StepReplaced> applied() const;
  // Returns an error for each replacement that matches no workflow. `directory` holds the repository's
  // workflows.
  std::vector<Error> find_unused_replacements(const std::string& directory) const;

 private:
  std::vector<Replacement> rules_;
  mutable std::mutex mutex_;
  std::vector<store::StepReplaced> applied_;
  std::vector<const Replacement*> used_;
};

}  // namespace wheelmill::run
