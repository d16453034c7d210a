// A plan as text and as JSON.
#pragma once

#include "plan/plan.hpp"

namespace wheelmill::report {

std::string format_plan(const plan::Plan& plan);

// The document of `plan --json`.
expr::Value plan_json(const plan::Plan& plan, const std::string& event, const std::vector<Error>& refusals);

}  // namespace wheelmill::report
