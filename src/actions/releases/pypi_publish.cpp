// pypa/gh-action-pypi-publish. The files go to the local package index, whichever index the workflow names.
#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"
#include "forge/server/incoming.hpp"
#include "forge/services/packages.hpp"

namespace wheelmill::actions {
namespace {

// Each input also has an older name with underscores. The older name holds the default.
std::string input_or_old_name(const Step& step, const std::string& name) {
  return step.input(name).empty() ? step.input(replace_all(name, "-", "_")) : step.input(name);
}

Result<> publish_one(Step& step, const std::string& file) {
  const auto& publishing = step.forge_server().publishing;
  auto incoming = TRY(forge::Incoming::open(publishing.publisher));
  Result<> written;
  const auto keep = [&](std::string_view piece) {
    if (written) written = incoming.add(piece);
  };
  TRY(step.job().stream_file(file, keep, step.stop()));
  TRY(written);
  const auto asset = incoming.asset(file_name(file));
  if (to_lower(input_or_old_name(step, "print-hash")) != "false" ||
      to_lower(step.input("verbose")) != "false") {
    step.log(fmt::format("SHA256 of {}: {}", asset.name, asset.sha256));
  }
  const bool for_other_index = forge::is_other_index(input_or_old_name(step, "repository-url"));
  if (TRY(forge::publish_package(publishing, {.asset = asset, .for_other_index = for_other_index}))) {
    step.log(fmt::format("Added {} ({}) to the local package index", asset.name, format_size(asset.size)));
  } else if (to_lower(input_or_old_name(step, "skip-existing")) != "false") {
    step.log(fmt::format("Skipped {}, which the index already has", asset.name));
  } else {
    return fail("File already exists ('{}'), with other contents", asset.name);
  }
  return {};
}

Result<> run_pypi_publish(Step& step) {
  const auto directory = input_or_old_name(step, "packages-dir");
  auto files = TRY(match_files(step, directory + "/*", step.place().workspace, false));
  // Signatures and attestations are not packages. twine sends them together with the file that they describe.
  std::erase_if(files,
                [](const auto& file) { return file.ends_with(".asc") || file.ends_with(".attestation"); });
  if (files.empty()) return fail("there are no wheels or sdists in {}", directory);
  for (const auto& file : files) TRY(publish_one(step, file));
  return {};
}

}  // namespace

Implementation pypi_publish() { return {.run = run_pypi_publish}; }

}  // namespace wheelmill::actions
