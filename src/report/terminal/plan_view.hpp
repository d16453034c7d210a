// A plan as text and as JSON.
#pragma once

#include "check/cells/kernel_groups.hpp"
#include "plan/plan.hpp"

namespace wheelmill::report {

std::string format_plan(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups);

// The document of `plan --json`.
json::Value plan_json(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups,
                      const std::string& event, const std::vector<Error>& refusals);

}  // namespace wheelmill::report
