// Finds, before anything runs, what will stop a run or keep its cells from sharing compiles.
//
// A wheel matrix can run for hours before it reaches a step that cannot work on this machine. The preflight
// reads each cell's steps, and applies the checks that cell_checks.hpp lists. Each check is one file.
#pragma once

#include "app/prepare/preparation.hpp"
#include "check/cells/kernel_groups.hpp"
#include "plan/obstacle.hpp"

namespace wheelmill::app {

// It points into the preparation's plan.
struct Preflight {
  std::vector<plan::Obstacle> obstacles;  // The most serious come first. Secrets are masked.
  std::vector<check::KernelGroup> groups;
};

Preflight run_preflight(const Preparation& prepared, const check::AxisNames& axes);

}  // namespace wheelmill::app
