// actions/download-artifact, for the artifacts of the same run.
#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>

#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"
#include "forge/server/artifact_zip.hpp"

namespace wheelmill::actions {
namespace {

// Follows minimatch: `!` negates the pattern, and `{a,b}` lists alternatives. fnmatch needs those as
// `@(a|b)`.
bool name_matches(std::string_view pattern, const std::string& name) {
  if (pattern.starts_with('!')) return !name_matches(pattern.substr(1), name);
  std::string extended;
  int depth = 0;
  for (const char c : pattern) {
    if (c == '{') {
      extended += "@(";
      ++depth;
    } else if (c == '}' && depth > 0) {
      extended += ')';
      --depth;
    } else {
      extended += c == ',' && depth > 0 ? '|' : c;
    }
  }
  return fnmatch(extended.c_str(), name.c_str(), FNM_EXTMATCH | FNM_PERIOD) == 0;
}

Result<std::vector<store::Artifact>> choose(Step& step) {
  auto artifacts = step.services().artifacts.list();
  const bool legacy = step.is_before({4});
  const auto name = step.input("name");
  const auto ids = replace_all(step.input("artifact-ids"), ",", " ");
  const auto pattern = step.input("pattern");
  if (!name.empty() && !ids.empty())
    return fail(R"(the inputs "name" and "artifact-ids" cannot be used together)");

  Strings present;
  for (const auto& artifact : artifacts) {
    present.push_back(artifact.name + (artifact.legacy == legacy
                                           ? ""
                                           : " (versions 3 and 4 of the artifact actions are incompatible)"));
  }
  std::erase_if(artifacts, [&](const store::Artifact& artifact) {
    if (artifact.legacy != legacy) return true;
    if (!name.empty()) return artifact.name != name;
    if (!ids.empty()) return std::ranges::count(split_words(ids), std::to_string(artifact.id)) == 0;
    return !pattern.empty() && !name_matches(pattern, artifact.name);
  });
  if (artifacts.empty() && !(name + ids).empty()) {
    return fail("this run has no artifact \"{}\"", name + step.input("artifact-ids"))
        .help("it has {}", present.empty() ? "none so far" : join(present, ", "));
  }
  for (const auto id : split_words(ids)) {
    const auto number = parse_integer(id);
    if (!number) return fail("invalid artifact id \"{}\": expected a number", id);
    if (std::ranges::count(artifacts, *number, &store::Artifact::id) == 0) {
      step.warn(fmt::format("this run has no artifact with the id {}", id));
    }
  }
  return artifacts;
}

Result<> send_files(Step& step, const std::string& local, const Strings& files, const std::string& target) {
  Strings sources;
  Strings targets;
  for (const auto& file : files) {
    sources.push_back(join_path(local, file));
    targets.push_back(join_path(target, file));
  }
  return step.job().send_files(sources, {targets}, step.stop());
}

// Copies an artifact into the job, and returns the number of files. As in the real action, `skip-decompress`
// gives one zip file of the artifact's files. Without it, an artifact that is a single zip file is unpacked.
Result<size_t> deliver(Step& step, const store::Artifact& artifact, const std::string& target) {
  const bool packed = TRY(step.flag("skip-decompress"));
  const bool single = artifact.form == store::ArtifactForm::file;
  const auto staged = TRY(TemporaryDirectory::create(step.services().scratch));
  auto local = staged.path();
  Strings files;
  if (packed && !single) {
    files = {artifact.name + ".zip"};
    const Fd zip = TRY(open_file(join_path(local, files.front()), O_WRONLY | O_CREAT));
    TRY(forge::write_zip(artifact, [&](std::string_view piece) -> Result<> {
      if (step.stop().stop_requested()) return fail("the step was stopped");
      return write_all(zip.get(), piece);
    }));
  } else if (!packed && single && forge::is_zip_name(artifact.name)) {
    files = TRY(forge::unpack_zip(join_path(artifact.directory, artifact.name), local, step.stop()));
  } else {
    local = artifact.directory;
    for (const auto& file : artifact.files) files.push_back(file.path);
  }
  TRY(send_files(step, local, files, target));
  return files.size();
}

Result<> run_download_artifact(Step& step) {
  const auto other_run = step.input("run-id");
  if (!step.input("github-token").empty() && !other_run.empty() &&
      other_run != step.variable("GITHUB_RUN_ID")) {
    return fail("the built-in actions/download-artifact does not support the \"run-id\" of another run");
  }
  const auto artifacts = TRY(choose(step));
  const auto directory = step.resolve(step.input("path"));
  const bool flat = !step.input("name").empty() || TRY(step.flag("merge-multiple")) ||
                    (artifacts.size() == 1 && !step.is_before({5}));
  for (const auto& artifact : artifacts) {
    const auto target = flat ? directory : join_path(directory, artifact.name);
    const size_t count = TRY(deliver(step, artifact, target));
    step.log(fmt::format("Put {} of \"{}\" in {}", count_of(count, "file"), artifact.name,
                         step.place().for_workflow(target)));
  }
  if (artifacts.empty()) step.log("No artifact matches");
  step.set_output("download-path", step.place().for_workflow(directory));
  return {};
}

}  // namespace

Implementation download_artifact() { return {.run = run_download_artifact}; }

}  // namespace wheelmill::actions
