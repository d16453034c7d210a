// Steps and jobs that a repository's wheelmill.toml skips or replaces, because they need what is out of
// reach.
#pragma once

#include <mutex>
#include <vector>

#include "store/runs/events.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::run {

inline constexpr const char* project_settings_file = "wheelmill.toml";

struct Replacement {
  Span span;             // In wheelmill.toml.
  std::string workflow;  // A file's name; empty for every workflow that has the job.
  std::string job;

  // A step must match all that are set. With none, the whole job is meant.
  std::string id;
  std::string name;
  std::string uses;
  size_t index = 0;  // From 1.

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

  // Rewrites the workflow. A choice that fits no step, or several, is an error.
  std::vector<Error> apply(workflow::Workflow& workflow);
  std::vector<store::StepReplaced> applied() const;
  // Errors for the replacements that are meant for no workflow at all. `directory` holds the repository's.
  std::vector<Error> find_strays(const std::string& directory) const;

 private:
  std::vector<Replacement> rules_;
  mutable std::mutex mutex_;
  std::vector<store::StepReplaced> applied_;
  std::vector<const Replacement*> used_;
};

}  // namespace wheelmill::run
