// Replaces the actions that sign an attestation. It checks that the files to sign exist, and signs nothing.
#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_attest(Step& step) {
  // The paths may be separated by commas or by lines.
  const auto subjects = step.input("subject-path");
  if (!subjects.empty() && TRY(step.find_files(replace_all(subjects, ",", "\n"))).empty())
    return fail("no file to attest matches {}", replace_all(subjects, "\n", ", "));
  // Later steps often copy or upload the bundle, so the file must exist.
  const auto bundle = fmt::format("{}/{}/attestation.json", step.place().temp, random_name());
  TRY(step.job().write_file(bundle,
                            "{\"note\": \"A rehearsal wrote this file. It is not an attestation.\"}\n"));
  step.set_output("bundle-path", step.place().for_workflow(bundle));
  step.did_nothing("a rehearsal signs no attestation");
  return {};
}

}  // namespace

Implementation attest() { return {.run = run_attest}; }

}  // namespace wheelmill::actions
