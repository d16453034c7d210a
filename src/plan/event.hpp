// Chooses the event that starts a run, and gives its inputs their types.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/evaluate.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

struct EventRequest {
  std::string name;  // Empty: choose one that the workflow accepts, and ignore its filters.
  std::string ref;   // "refs/heads/main" or "refs/tags/v1.0".
  // The branch that a pull request or merge group targets, such as "main". By default the ref's branch.
  std::string base_branch;
  std::string activity;                  // Such as "opened". By default one that the workflow accepts.
  std::optional<Strings> changed_files;  // Without it, path filters pass.
  StringMap inputs;                      // An event that declares these is chosen before others.
};

struct Event {
  std::string name;
  std::string activity;  // For `github.event.action`; empty where the event has none.
  const workflow::Trigger* trigger = nullptr;
};

// The error says why the workflow is not triggered.
Result<Event> choose_event(const workflow::Workflow& workflow, const EventRequest& request);

// The `inputs` context. Defaults are evaluated in `scope`, which needs `github` and `vars`. An input that is
// unknown, missing or of the wrong type is an error.
Result<json::Value> resolve_inputs(const workflow::Workflow& workflow, const Event& event,
                                   const StringMap& given, const expr::Scope& scope);
// The same inputs as `github.event.inputs` has them: all as strings.
json::Value inputs_as_text(const json::Value& inputs);

}  // namespace wheelmill::plan
