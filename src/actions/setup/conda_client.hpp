// The machine's conda client, with which built-in actions install from conda-forge.
#pragma once

#include "actions/step.hpp"

namespace wheelmill::actions {

// The quickest that the job can run.
std::optional<std::string> find_conda_client(Step& step);

// Runs `create` or `install` for the environment in `prefix`.
Result<> install_from_conda_forge(Step& step, const std::string& client, const std::string& verb,
                                  const std::string& prefix, const Strings& packages);

}  // namespace wheelmill::actions
