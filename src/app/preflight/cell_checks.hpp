// The checks of the preflight. Each adds the obstacles of one kind to a cell, and is defined in its own file.
#pragma once

#include "agent/containers/policy.hpp"
#include "app/preflight/examined_cell.hpp"

namespace wheelmill::app {

// A runner label that no runner has, and a container on a machine that cannot start one.
void check_runner(ExaminedCell& cell);
// A program that GitHub's runners have and this machine lacks.
void check_programs(ExaminedCell& cell);
// A Python or a CUDA toolkit that the built-in actions can neither find nor install.
void check_toolchains(ExaminedCell& cell);
// A step that logs in to an outside service, or uploads to one.
void check_logins(ExaminedCell& cell);
// A download that `--offline` blocks.
void check_network(ExaminedCell& cell);
// An option of the job's `container` or of a service.
void check_container_options(ExaminedCell& cell);
// A step that starts containers of its own.
void check_docker(ExaminedCell& cell);

struct OptionProblem {
  Failure failure;
  Strings flags;  // The flags that get past the problem.
};

// Finds out whether a container's option is refused, or asks for a device or GPU that is missing.
std::optional<OptionProblem> find_option_problem(ExaminedCell& cell, const agent::ContainerOption& option,
                                                 agent::Role role);

// Returns true if the step starts a container.
bool starts_containers(const check::CellStep& step);
// Returns the images that the step needs. A name may be unknown.
Strings images_of(const check::CellStep& step);
// Names the images in which the cell's steps may compile. Returns nothing if an image is not known, or if the
// compile cache may not reach the compiles.
std::optional<std::string> images_with_cache(const ExaminedCell& cell);

}  // namespace wheelmill::app
