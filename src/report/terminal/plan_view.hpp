// Formats a workflow's plan for the `plan` command, as text or as JSON.
#pragma once

#include "check/cells/kernel_groups.hpp"
#include "plan/plan.hpp"

namespace wheelmill::report {

std::string format_plan(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups);

// Returns the document that `plan --json` prints.
json::Value plan_json(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups,
                      const std::string& event, const std::vector<Error>& refusals);

}  // namespace wheelmill::report
