// Chooses, among the wheels of one project, the one for an environment.
#pragma once

#include <string>
#include <vector>

#include "wheel/packaging/environment.hpp"

namespace wheelmill::wheel {

struct Rejection {
  std::string path;
  std::string reason;  // Such as "for torch 2.8".
};

struct Choice {
  std::string path;                 // Empty when none fits.
  std::vector<Rejection> rejected;  // Those that came nearest are first.
};

// Names sort the wheels: the newest version, then the closest label, then the closest tag. The best is
// audited against the environment and the GPUs, and gives way to the next if it would not load.
Result<Choice> pick(const Strings& paths, const Environment& environment, const Strings& architectures = {});

}  // namespace wheelmill::wheel
