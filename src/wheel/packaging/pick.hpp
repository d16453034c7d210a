// Chooses the best of a project's wheels for a Python environment. pip cannot do this, because it does not
// know which torch and CUDA version a local version label stands for.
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
  std::string path;                 // Empty if no wheel fits.
  std::vector<Rejection> rejected;  // The closest matches come first.
};

// Ranks the wheels by file name: newest version first, then the closest local version label, then the closest
// tag. The best wheel is audited for the environment and the GPUs. If it would not load, the next one is
// tried.
Result<Choice> pick(const Strings& paths, const Environment& environment, const Strings& architectures = {});

}  // namespace wheelmill::wheel
