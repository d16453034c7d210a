// Installs packages from conda-forge for the setup actions. It uses a conda client that the machine already
// has, so no installer needs to be downloaded.
#pragma once

#include "actions/step.hpp"

namespace wheelmill::actions {

// Returns the fastest client that the job can run: micromamba, mamba or conda.
std::optional<std::string> find_conda_client(Step& step);

// Runs `verb`, which is "create" or "install", for the conda environment in `prefix`.
Result<> install_from_conda_forge(Step& step, const std::string& client, const std::string& verb,
                                  const std::string& prefix, const Strings& packages);

}  // namespace wheelmill::actions
