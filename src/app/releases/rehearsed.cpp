#include "app/releases/rehearsed.hpp"

#include <algorithm>
#include <set>

#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "run/prepare/payload.hpp"
#include "store/releases/rehearsals.hpp"
#include "store/source/source.hpp"

namespace wheelmill::app {
namespace {

// One entry for each rehearsal, newest first.
std::vector<store::Provenance> rehearsal_runs(const ReleaseStore& rehearsals) {
  std::vector<store::Provenance> runs;
  const auto add = [&](const store::Provenance& run) {
    if (std::ranges::none_of(runs, [&](const auto& other) { return store::is_same_run(run, other); }))
      runs.push_back(run);
  };
  for (const auto& release : rehearsals.releases) add(store::last_run_of(release));
  for (const auto& package : rehearsals.packages) add(package.asset.provenance);
  std::ranges::stable_sort(runs, std::greater(), &store::Provenance::started_ms);
  return runs;
}

ReleaseStore rehearsals_of_tag(ReleaseStore all, const std::string& repository, const std::string& tag) {
  std::erase_if(all.releases, [&](const store::Release& release) {
    return release.tag != tag || !equal_ignoring_case(release.repository, repository);
  });
  std::erase_if(all.packages, [&](const store::Package& package) {
    const auto& run = package.asset.provenance;
    const auto is_from_run = [&](const store::Release& release) {
      return store::is_same_run(run, release.provenance) ||
             std::ranges::any_of(release.assets, [&](const auto& asset) {
               return store::is_same_run(run, asset.provenance);
             });
    };
    return !equal_ignoring_case(package.repository, repository) ||
           (run::short_ref(run.ref) != tag && std::ranges::none_of(all.releases, is_from_run));
  });
  return all;
}

Result<std::string> choose_repository(const ReleaseStore& all, const RehearsalChoice& choice,
                                      const store::Source& here) {
  const auto& tag = choice.tag;
  std::map<std::string, std::set<std::string>> tags;
  for (const auto& release : all.releases) tags[to_lower(release.repository)].insert(release.tag);
  for (const auto& package : all.packages)
    tags[to_lower(package.repository)].insert(run::short_ref(package.asset.provenance.ref));
  auto repository = choice.repository;
  if (repository.empty() && tags.contains(to_lower(here.repository))) repository = here.repository;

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
              known.empty() ? "" : offer_choices(tag, known, "rehearsed tags") + ". ", tag);
  }
  if (fitting.size() > 1) {
    return fail("the tag {} has been rehearsed for {}", tag, join(fitting, " and "))
        .help("choose one with --repository");
  }
  return fitting.front();
}

store::Source source_here(const std::string& directory) {
  const auto root = root_around(directory);
  return store::inspect_source(root.empty() ? directory : root, "")
      .value_or(store::Source{.directory = directory});
}

ReleaseStore rehearsals_of_project(ReleaseStore all, const std::string& repository,
                                   const std::string& directory) {
  const auto is_other = [&](const std::string& name, const store::Provenance& run) {
    return !equal_ignoring_case(name, repository) || !store::is_same_project(name, run.directory, directory);
  };
  std::erase_if(all.releases,
                [&](const auto& release) { return is_other(release.repository, release.provenance); });
  std::erase_if(all.packages,
                [&](const auto& package) { return is_other(package.repository, package.asset.provenance); });
  return all;
}

Strings directories_of(const ReleaseStore& rehearsals) {
  std::set<std::string> directories;
  for (const auto& run : rehearsal_runs(rehearsals)) directories.insert(run.directory);
  return {directories.begin(), directories.end()};
}

// Returns the directory of the project that the user means, or nothing if that is not clear.
std::optional<std::string> project_meant(const ReleaseStore& rehearsals, const std::string& repository,
                                         const store::Source& here) {
  const auto directories = directories_of(rehearsals);
  const auto is_here = [&](const auto& directory) {
    return store::is_same_project(repository, directory, here.directory);
  };
  if (std::ranges::any_of(directories, is_here)) return here.directory;
  if (directories.size() != 1) return std::nullopt;
  // A project of the same name in another directory is a different project. But if that directory no longer
  // exists, the project has probably moved here.
  if (equal_ignoring_case(repository, here.repository) && is_directory(directories.front()))
    return std::nullopt;
  return directories.front();
}

// Returns the project's directory. Several projects can have the same repository name.
Result<std::string> choose_project(const ReleaseStore& rehearsals, const std::string& repository,
                                   const RehearsalChoice& choice, const store::Source& here) {
  if (!choice.run.empty()) {
    if (const auto run = TRY(find_run(rehearsals, choice.run))) return run->directory;
    Strings numbers;
    for (const auto& run : rehearsal_runs(rehearsals)) numbers.push_back(run.run);
    return fail("run {} has no rehearsal of the tag {}", choice.run, choice.tag)
        .help("these runs have one: {}", join(numbers, ", "));
  }
  if (const auto directory = project_meant(rehearsals, repository, here)) return *directory;
  return fail("the tag {} has been rehearsed in {}, and not in this directory", choice.tag,
              join(directories_of(rehearsals), " and "))
      .help("change to that project's directory, or choose a rehearsal with --run");
}

std::string unique_name(const store::Provenance& run) {
  return fmt::format("{}@{}", run.run, run.started_ms);
}

// Adds the packages that belong to the rehearsal by the run `chosen`: for each file name, the best package
// that was built from the same source.
void add_packages(const ReleaseStore& rehearsals, const store::Provenance& chosen, bool is_explicit,
                  Rehearsed& found) {
  const auto runs = rehearsal_runs(rehearsals);
  // A later run of another workflow does different work, so it is not skipped, and its failure stops the
  // push.
  const auto is_skipped = [&](const store::Provenance& run) {
    const auto replaces_it = [&](const auto& other) {
      return other.workflow == run.workflow && store::has_succeeded(other);
    };
    return run.started_ms > chosen.started_ms && (is_explicit || std::ranges::any_of(runs, replaces_it));
  };
  std::vector<store::Package> fitting;
  std::set<std::string> other_names;
  for (const auto& package : rehearsals.packages) {
    const auto& run = package.asset.provenance;
    if (is_skipped(run)) continue;
    if (store::is_same_source(run, chosen)) {
      fitting.push_back(package);
    } else {
      other_names.insert(package.asset.name);
    }
  }
  for (const auto& package : fitting) {
    const auto is_chosen_version = [&](const store::Package& other) {
      return store::is_same_package(package, other) && store::is_same_run(other.asset.provenance, chosen);
    };
    other_names.erase(package.asset.name);
    if (is_chosen_version(package) ||
        (std::ranges::none_of(fitting, is_chosen_version) && store::is_current(package, fitting)))
      found.packages.push_back(package);
  }
  found.outdated_packages = other_names.size();
  std::ranges::sort(found.packages, {}, [](const store::Package& package) { return package.asset.id; });
  std::ranges::copy_if(runs, std::back_inserter(found.later_runs), is_skipped);
}

}  // namespace

Result<ReleaseStore> find_rehearsals(const Settings& settings, const RehearsalChoice& choice) {
  const RehearsalChoice wanted{run::short_ref(choice.tag), choice.repository, choice.run};
  auto all = TRY(read_release_store(settings));
  const auto here = source_here(TRY(current_directory()));
  const auto repository = TRY(choose_repository(all, wanted, here));
  auto found = rehearsals_of_tag(std::move(all), repository, wanted.tag);
  const auto project = TRY(choose_project(found, repository, wanted, here));
  return rehearsals_of_project(std::move(found), repository, project);
}

Result<std::optional<store::Provenance>> find_run(const ReleaseStore& rehearsals, const std::string& name) {
  auto runs = rehearsal_runs(rehearsals);
  std::erase_if(runs, [&](const auto& run) { return run.run != name && unique_name(run) != name; });
  if (runs.empty()) return std::nullopt;
  if (runs.size() == 1) return runs.front();
  std::string choices;
  for (const auto& run : runs) {
    choices += fmt::format("\n  --run {}  {}, {}, in {}", unique_name(run), describe_source(run),
                           result_name(run), run.directory);
  }
  return fail("{} rehearsals have the run number {}, because the history was deleted between them",
              runs.size(), name)
      .help("choose one of these, which are listed newest first:{}", choices);
}

bool is_used_by_other_run(const store::Package& package, const ReleaseStore& rehearsals) {
  const auto& maker = package.asset.provenance;
  return std::ranges::any_of(rehearsal_runs(rehearsals), [&](const store::Provenance& run) {
    if (run.started_ms <= maker.started_ms) return false;
    Rehearsed sent;
    add_packages(rehearsals, run, true, sent);
    return std::ranges::any_of(sent.packages,
                               [&](const auto& other) { return other.asset.file == package.asset.file; });
  });
}

Result<std::string> find_project(const Settings& settings, const std::string& repository) {
  if (!store::is_local_repository(to_lower(repository))) return "";
  const auto rehearsals = rehearsals_of_project(TRY(read_release_store(settings)), repository, "");
  const auto here = source_here(TRY(current_directory()));
  if (const auto directory = project_meant(rehearsals, to_lower(repository), here)) return *directory;
  if (equal_ignoring_case(repository, here.repository)) return here.directory;
  const auto directories = directories_of(rehearsals);
  if (directories.empty()) return "";
  return fail("{} is the name of the projects in {}", repository, join(directories, " and "))
      .help("change to the directory of the project that you mean");
}

Result<Rehearsed> find_rehearsed(const Settings& settings, const RehearsalChoice& choice) {
  const auto rehearsals = TRY(find_rehearsals(settings, choice));
  const auto& releases = rehearsals.releases;
  const auto runs = rehearsal_runs(rehearsals);
  if (runs.empty()) return fail("nothing has been rehearsed for the tag {} in this project", choice.tag);
  const auto named = TRY(find_run(rehearsals, choice.run));
  const auto release = std::ranges::find_if(releases, [&](const store::Release& one) {
    return named ? store::is_same_run(store::last_run_of(one), *named) : store::is_current(one, releases);
  });

  Rehearsed found{releases.empty() ? rehearsals.packages.front().repository : releases.front().repository};
  if (release != releases.end()) {
    found.release = *release;
    found.release->assets = store::filled_assets(*release, releases);
  }
  add_packages(rehearsals, named.value_or(runs[store::choose_current(runs)]), named.has_value(), found);
  if (found.release || !found.packages.empty()) return found;
  return fail("a later run deleted the release {}", choice.tag)
      .help("its files are kept: pass --run {} to send them", runs.front().run);
}

std::string result_name(const store::Provenance& provenance) {
  return provenance.result.empty() ? "in_progress" : provenance.result;
}

std::string describe_source(const store::Provenance& provenance) {
  if (provenance.base_commit.empty())
    return fmt::format("run {}, files that were never committed", provenance.run);
  return fmt::format("run {}, commit {}{}", provenance.run, provenance.base_commit.substr(0, 12),
                     provenance.uncommitted_changes ? " with uncommitted changes" : "");
}

}  // namespace wheelmill::app
