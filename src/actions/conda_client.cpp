#include "actions/conda_client.hpp"

namespace wheelmill::actions {

std::optional<std::string> find_conda_client(Step& step) {
  for (const char* client : {"micromamba", "mamba", "conda"}) {
    if (step.run({client, "--version"})) return client;
  }
  return std::nullopt;
}

Result<> install_from_conda_forge(Step& step, const std::string& client, const std::string& verb,
                                  const std::string& prefix, const Strings& packages) {
  Strings command{client,      verb,         "--yes", "--quiet", "--prefix", prefix, "--override-channels",
                  "--channel", "conda-forge"};
  if (step.services().offline) command.emplace_back("--offline");
  command.insert(command.end(), packages.begin(), packages.end());
  TRY(step.run(command));
  return {};
}

}  // namespace wheelmill::actions
