// Before a run, the outputs of jobs are unknown, and so are the inputs that a call makes from them. This
// tracks which jobs each such value waits for, so that a plan can say which jobs would have to run first.
#pragma once

#include <map>
#include <set>
#include <string>

#include "workflow/yaml/template.hpp"

namespace wheelmill::plan {

// A job of a called workflow has the id "CALLER/JOB".
using JobIds = std::set<std::string>;

struct Unknowns {
  // The keys are members of the `needs` and `inputs` contexts, in lower case.
  std::map<std::string, JobIds> needs;
  std::map<std::string, JobIds> inputs;

  // The jobs that must run before the template can be evaluated. Empty if it can be evaluated now.
  JobIds awaited_by(const workflow::Template& source) const;
  bool hide(const workflow::Template& source) const { return !awaited_by(source).empty(); }
};

// Returns true if `ids` has the job, or a job that calls it directly or indirectly.
bool includes_job(const JobIds& ids, std::string_view id);
// Returns true if `ids` has a job that the job `id` calls, directly or indirectly.
bool includes_callee_of(const JobIds& ids, const std::string& id);

}  // namespace wheelmill::plan
