// The summary of a build that ran outside a workflow.
#pragma once

#include <string>

#include "app/builds/build_cache.hpp"

namespace wheelmill::app {

// The first line has the totals, and each further line is indented.
std::string describe_build(const BuildResult& build);

}  // namespace wheelmill::app
