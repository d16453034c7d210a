// Gives a job a uv. It uses one that the machine has, or installs one that later jobs reuse. The real action
// downloads from GitHub, but a package index has the same program and is more often mirrored.
#pragma once

#include "actions/setup/version_ranges.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {

struct Uv {
  std::string directory;  // The job's own directory with `uv` and `uvx`.
  Version version{};
};

// `wanted` is the range as the workflow wrote it, for messages. The job's PATH is not changed.
Result<Uv> provide_uv(Step& step, const std::string& wanted, const VersionRange& range);

}  // namespace wheelmill::actions
