// Predicts the inputs and secrets that a cell passes to the workflow that it calls. One input often comes
// from an earlier job while the others, such as the runner label, are known, so each is evaluated by itself.
#pragma once

#include "plan/unknowns.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::plan {

// Evaluates the `with` of a call, and checks each value against the type of its input.
Result<StringMap> given_inputs(const workflow::Template& with, const workflow::Trigger& trigger,
                               const expr::Scope& scope);

struct CallInputs {
  json::Value known;
  std::map<std::string, JobIds> unknown;  // As in Unknowns::inputs.
};

// `scope` and `unknowns` are those of the calling cell.
Result<CallInputs> predict_inputs(const workflow::WorkflowCall& call, const workflow::Workflow& callee,
                                  const expr::Scope& scope, const Unknowns& unknowns);

// `own` is the caller's `secrets` context.
json::Value predict_secrets(const workflow::WorkflowCall& call, const json::Value& own, expr::Scope scope);

}  // namespace wheelmill::plan
