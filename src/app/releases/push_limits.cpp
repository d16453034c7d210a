#include "app/releases/push_limits.hpp"

#include <algorithm>
#include <ctime>

#include "store/releases/publisher.hpp"
#include "store/releases/rehearsals.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::app {

std::string why_incomplete(const Rehearsed& rehearsed) {
  // The runs that made only packages do not matter here.
  const auto runs = source_runs({.release = rehearsed.release});
  for (const auto& [started, run] : runs) {
    const auto is_whole_run = [&](const auto& entry) {
      const auto& other = entry.second;
      return other.workflow == run.workflow && store::has_succeeded(other) && !other.is_partial;
    };
    if (std::ranges::any_of(runs, is_whole_run)) continue;
    return fmt::format("run {} {}", run.run,
                       store::has_succeeded(run) ? "ran only some of its cells or jobs" : "did not succeed");
  }
  return {};
}

Result<> check_github_limits(const Push& push) {
  const auto& release = *push.rehearsed.release;
  const auto& survey = push.survey;
  if (const size_t count = survey.other_assets + release.assets.size(); count > store::most_assets) {
    return fail("nothing was sent, since the release would have {} assets, and GitHub allows {}", count,
                store::most_assets)
        .help("divide the files among several tags");
  }
  if (survey.release.is(json::Kind::null) && !forge::notes_fit(release.body)) {
    return fail(
               "nothing was sent, since the release notes, with the mark of an unfinished push, are over "
               "GitHub's limit of 125,000 "
               "characters")
        .help("shorten the notes, and rehearse the tag again");
  }
  if (!survey.release["immutable"].boolean()) return {};
  Strings unsent;
  for (size_t i = 0; i < survey.assets.size(); ++i) {
    if (survey.assets[i] != forge::Presence::same) unsent.push_back(release.assets[i].name);
  }
  if (unsent.empty()) return {};
  return fail("nothing was sent, since the release {} is immutable, and cannot take {}", release.tag,
              wheel::some_of(unsent))
      .help("publish under a new tag, and do not delete this release: its tag could not be used again");
}

Result<> check_sealing(const Push& push) {
  if (!push.immutability || push.immutability == forge::Immutability::disabled) return {};
  return fail("nothing was sent, since {}, and {}", why_incomplete(push.rehearsed),
              push.immutability == forge::Immutability::enabled
                  ? "the repository's releases are immutable: no file can be added later"
                  : "this token cannot tell whether the repository's releases are immutable")
      .help(
          "--draft uploads these files without publishing the release; pass --complete if no file is "
          "missing");
}

Result<> check_pypi_limits(const Push& push) {
  if (!push.twine.is_pypi()) return {};
  std::map<std::string, std::vector<store::Package>> uploads;
  for (const auto& package : push.rehearsed.packages) {
    if (push.needs_upload(package)) uploads[wheel::normal_project(package.project)].push_back(package);
  }
  for (const auto& [project, packages] : uploads) {
    const auto refusals = forge::pypi_refusals(packages, push.files_on_pypi(project), std::time(nullptr));
    if (refusals.empty()) continue;
    return fail("nothing was sent, since PyPI would refuse {}{}", refusals.front(),
                refusals.size() > 1 ? fmt::format(" (and {} more)", refusals.size() - 1) : "")
        .help("pass --no-packages, choose another index with --upload-url, or pass --force");
  }
  return {};
}

}  // namespace wheelmill::app
