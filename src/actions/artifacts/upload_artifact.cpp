// actions/upload-artifact. The files are stored uncompressed in the run's directory.
#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::actions {
namespace {

// Returns the directory that the artifact's paths are relative to. It is the deepest directory that contains
// everything that the patterns could match.
std::string artifact_root(const Strings& search_roots, const Strings& files) {
  auto root = search_roots.front();
  for (const auto& other : search_roots) {
    while (!is_within(other, root)) root = parent_path(root);
  }
  return root == files.front() ? parent_path(root) : root;
}

Result<> no_files(Step& step) {
  const auto message = fmt::format("no file matches {}", replace_all(step.input("path"), "\n", ", "));
  const auto reaction = step.input("if-no-files-found");
  if (reaction == "error") return fail("{}", message);
  if (reaction == "warn") step.warn(message);
  if (reaction == "ignore") step.log(message);
  return {};
}

// These two inputs have no effect here, but the real action fails on an invalid value.
Result<> check_storage_inputs(const Step& step) {
  const auto starts_with_digit = [](std::string_view text) { return text.find_first_of("0123456789") == 0; };
  if (const auto days = step.input("retention-days"); !days.empty() && !starts_with_digit(days)) {
    return fail(R"(invalid input "retention-days": got "{}", expected a number)", days);
  }
  const auto level = step.input("compression-level");
  if (!level.empty() && (!starts_with_digit(level) || parse_integer(level) > 9)) {
    return fail(R"(invalid input "compression-level": got "{}", expected a number from 0 to 9)", level);
  }
  return {};
}

// Releases 3.2 and 4.4 added the input. The earlier releases of each series always upload hidden files.
Result<bool> includes_hidden_files(const Step& step) {
  if (step.is_before({3, 2}) || (!step.is_before({4}) && step.is_before({4, 4}))) return true;
  return step.flag("include-hidden-files");
}

Result<> run_upload_artifact(Step& step) {
  const auto patterns = step.input("path");
  if (patterns.empty()) return fail("the input \"path\" is required");
  const auto reaction = step.input("if-no-files-found");
  if (reaction != "warn" && reaction != "error" && reaction != "ignore") {
    return fail(R"(invalid input "if-no-files-found": got "{}", expected warn, error or ignore)", reaction);
  }
  TRY(check_storage_inputs(step));
  const auto files = TRY(step.find_files(patterns, TRY(includes_hidden_files(step))));
  if (files.empty()) return no_files(step);

  const bool archive = TRY(step.flag("archive"));
  if (!archive && files.size() > 1)
    return fail("`archive: false` takes one file, and {} match", files.size());
  const auto name = archive ? step.input("name") : file_name(files.front());
  TRY(store::check_artifact_name(name));
  const auto globs =
      TRY(parse_globs(step.place().from_workflow(patterns), step.place().workspace, step.home()));
  const auto root = archive ? artifact_root(search_roots(globs), files) : parent_path(files.front());

  const auto staged = TRY(TemporaryDirectory::create(step.services().scratch));
  Strings paths;
  Strings copies;
  for (const auto& file : files) {
    const auto& path =
        paths.emplace_back(file.substr(root == "/" ? 1 : std::min(root.size() + 1, file.size())));
    TRY(store::check_artifact_path(path));
    copies.push_back(join_path(staged.path(), path));
  }
  hash::Sha256 digest;
  TRY(step.job().fetch_files(files, copies, step.stop(),
                             {.watch = [&](std::string_view piece) { digest.add(piece); }}));

  const auto if_present = step.is_before({4})           ? store::IfPresent::merge
                          : TRY(step.flag("overwrite")) ? store::IfPresent::replace
                                                        : store::IfPresent::fail;
  const auto form = archive ? store::ArtifactForm::zip : store::ArtifactForm::file;
  const auto artifact = TRY(step.services().artifacts.add(name, staged.path(), paths, if_present, form));
  step.announce(artifact);
  step.log(fmt::format("Stored {} as the artifact \"{}\"", count_of(files.size(), "file"), name));
  step.set_output("artifact-id", std::to_string(artifact.id));
  step.set_output("artifact-url", "file://" + artifact.directory);
  step.set_output("artifact-digest", digest.hex());
  return {};
}

}  // namespace

Implementation upload_artifact() { return {.run = run_upload_artifact}; }

}  // namespace wheelmill::actions
