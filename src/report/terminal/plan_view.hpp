// Formats a workflow's plan for the `plan` command, as text or as JSON.
#pragma once

#include "check/cells/kernel_groups.hpp"
#include "plan/obstacle.hpp"
#include "plan/plan.hpp"

namespace wheelmill::report {

// Lists the jobs and their cells. The jobs of a called workflow follow the job that calls it.
std::string format_plan(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups);

// Lists the obstacles, and then the flags and the lines for wheelmill.toml that get past them. `obstacles`
// must be sorted by their effect.
std::string format_obstacles(const std::vector<plan::Obstacle>& obstacles);

// All flags and all lines for wheelmill.toml, each only once.
Strings advised_flags(const std::vector<plan::Obstacle>& obstacles);
std::string advised_replacements(const std::vector<plan::Obstacle>& obstacles);

// Returns the document that `plan --json` prints.
json::Value plan_json(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups,
                      const std::string& event, const std::vector<Error>& refusals,
                      const std::vector<plan::Obstacle>& obstacles);

}  // namespace wheelmill::report
