#include "actions/setup/conda_client.hpp"

namespace wheelmill::actions {
namespace {

// Drops the progress messages that come before the first error.
std::string_view from_first_error(std::string_view output) {
  for (const auto line : split_lines(output)) {
    if (line.starts_with("error ") || line.starts_with("critical ") || line.contains("Error: "))
      return trim(output.substr(static_cast<size_t>(line.data() - output.data())));
  }
  return trim(output);
}

}  // namespace

std::optional<std::string> find_conda_client(Step& step) {
  for (const char* client : {"micromamba", "mamba", "conda"}) {
    if (step.run({client, "--version"})) return client;
  }
  return std::nullopt;
}

Result<> install_from_conda_forge(Step& step, const std::string& client, const std::string& verb,
                                  const std::string& prefix, const Strings& packages) {
  // Do not pass --quiet: with it, mamba does not say why it failed.
  Strings command{client,      verb,         "--yes", "--prefix", prefix, "--override-channels",
                  "--channel", "conda-forge"};
  if (step.services().offline) command.emplace_back("--offline");
  command.insert(command.end(), packages.begin(), packages.end());
  const auto output = TRY(step.capture(command, ""));
  if (output.status == 0) return {};
  return fail("{} ended with status {}: {}", client, output.status, from_first_error(output.text));
}

}  // namespace wheelmill::actions
