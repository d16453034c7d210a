#include "cli/rehearsed.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "expr/wording.hpp"
#include "run/payload.hpp"
#include "store/history.hpp"
#include "store/source.hpp"

namespace wheelmill::cli {
namespace {

// Packages of older commits were rehearsed for a release that has since been replaced.
std::vector<store::Package> packages_of(std::vector<store::Package> all, Rehearsed& found,
                                        const std::string& tag) {
  std::erase_if(all, [&](const store::Package& package) {
    const auto& from = package.asset.provenance;
    const bool same_run = found.release && from.started_ms == found.release->provenance.started_ms;
    return !equal_ignoring_case(package.repository, found.repository) ||
           (!same_run && run::short_ref(from.ref) != tag);
  });
  if (all.empty()) return all;
  const auto newest = all.front().asset.provenance;
  const bool superseded = found.release && found.release->provenance.started_ms > newest.started_ms;
  const auto& commit = superseded ? found.release->provenance.commit : newest.commit;
  found.outdated_packages = std::erase_if(
      all, [&](const store::Package& package) { return package.asset.provenance.commit != commit; });
  std::ranges::reverse(all);
  return all;
}

}  // namespace

Result<Rehearsed> find_rehearsed(const std::string& folder, std::string tag, std::string repository) {
  tag = run::short_ref(tag);
  const auto releases = TRY(store::read_releases(folder));
  const auto packages = TRY(store::read_packages(folder));
  std::map<std::string, std::set<std::string>> tags;
  for (const auto& release : releases) tags[to_lower(release.repository)].insert(release.tag);
  for (const auto& package : packages)
    tags[to_lower(package.repository)].insert(run::short_ref(package.asset.provenance.ref));
  if (repository.empty()) {
    const auto source = store::inspect_source(TRY(current_folder()), "");
    if (source && tags.contains(to_lower(source->repository))) repository = source->repository;
  }

  Strings fitting;
  Strings known;
  for (const auto& [name, held] : tags) {
    if (!repository.empty() && !equal_ignoring_case(name, repository)) continue;
    if (held.contains(tag)) fitting.push_back(name);
    known.insert(known.end(), held.begin(), held.end());
  }
  if (fitting.empty()) {
    return fail("nothing has been rehearsed for the tag {}{}", tag,
                repository.empty() ? "" : " of " + repository)
        .help("{}`wheelmill run --ref refs/tags/{}` rehearses it",
              known.empty() ? "" : expr::offer_choices(tag, known, "rehearsed tags") + ". ", tag);
  }
  if (fitting.size() > 1) {
    return fail("the tag {} has been rehearsed for {}", tag, join(fitting, " and "))
        .help("choose one with --repository");
  }

  Rehearsed found{fitting.front()};
  for (const auto& release : releases) {
    if (release.tag != tag || !equal_ignoring_case(release.repository, found.repository)) continue;
    if (!found.release || !release.draft) found.release = release;
  }
  found.packages = packages_of(packages, found, tag);
  return found;
}

StringMap results_of_runs(const std::string& runs_folder) {
  StringMap results;
  auto history = store::History::open(runs_folder);
  if (!history) return results;
  // The newest come first, and hand their result back along the line of reruns.
  for (const auto& run : history->list("", INT32_MAX).value_or(std::vector<store::PastRun>{})) {
    const auto own =
        results.emplace(run.start.id, run.end ? name_of(run.end->conclusion) : "unfinished").first;
    if (!run.start.resumes.empty()) results.emplace(run.start.resumes, own->second);
  }
  return results;
}

std::string describe_source(const store::Provenance& provenance) {
  if (provenance.base_commit.empty())
    return fmt::format("run {}, files that were never committed", provenance.run);
  return fmt::format("run {}, commit {}{}", provenance.run, provenance.base_commit.substr(0, 12),
                     provenance.uncommitted_changes ? " with uncommitted changes" : "");
}

}  // namespace wheelmill::cli
