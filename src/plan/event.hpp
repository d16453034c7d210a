// Chooses the event that starts a run, and converts the event's inputs to their declared types. A local run
// has no real event, so one is chosen from the workflow's triggers unless the user names it.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

struct EventRequest {
  std::string name;  // If empty, one of the workflow's events is chosen and its filters are ignored.
  std::string ref;   // "refs/heads/main" or "refs/tags/v1.0".
  // The target branch of a pull request or merge group, such as "main". Defaults to the branch of `ref`.
  std::string base_branch;
  std::string activity;  // For example "opened". Defaults to an activity that the workflow accepts.
  std::optional<Strings> changed_files;  // If unset, path filters always pass.
  StringMap inputs;                      // An event that declares these inputs is preferred.
};

struct Event {
  std::string name;
  std::string activity;  // The value of `github.event.action`. Empty if the event has no activities.
  const workflow::Trigger* trigger = nullptr;
};

// If the workflow would not be triggered, the error explains why.
Result<Event> choose_event(const workflow::Workflow& workflow, const EventRequest& request);

// Builds the `inputs` context. Defaults are evaluated in `scope`, which must have `github` and `vars`. An
// input that is unknown, missing or of the wrong type is an error.
Result<json::Value> resolve_inputs(const workflow::Workflow& workflow, const Event& event,
                                   const StringMap& given, const expr::Scope& scope);
// Converts every input to a string, for `github.event.inputs`.
json::Value inputs_as_text(const json::Value& inputs);

}  // namespace wheelmill::plan
