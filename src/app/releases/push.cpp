#include "app/releases/push.hpp"

#include <fcntl.h>
#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/process.hpp"
#include "forge/services/packages.hpp"
#include "hash/sha256.hpp"
#include "http/http.hpp"
#include "store/releases/rehearsals.hpp"

namespace wheelmill::app {
namespace {

std::vector<store::Asset> files_of(const Rehearsed& rehearsed) {
  auto files = rehearsed.release ? rehearsed.release->assets : std::vector<store::Asset>{};
  for (const auto& package : rehearsed.packages) files.push_back(package.asset);
  return files;
}

Failure refuse_failed_runs(const std::vector<store::Provenance>& runs) {
  Strings numbers;
  for (const auto& run : runs) {
    if (run.result != store::unknown_result) numbers.push_back(run.run);
  }
  if (numbers.empty()) {
    return fail("nothing was sent, since run {} is no longer in the history, and its result is not known",
                runs.back().run)
        .help("check that the list of files is complete, and pass --force");
  }
  return fail("nothing was sent, since run {} did not succeed, and files may be missing",
              join(numbers, " and run "))
      .help("`wheelmill rerun {} --failed` resumes it; or pass --force", numbers.back());
}

// PyPI is public and an upload cannot be undone, so --force does not override this check.
Result<> check_index(const Push& push) {
  for (const auto& package : push.rehearsed.packages) {
    if (!package.for_other_index || push.twine.is_chosen()) continue;
    return fail("nothing was sent, since the workflow uploads {} to another index than PyPI",
                package.asset.name)
        .help("name the index with --upload-url or TWINE_REPOSITORY, or pass --no-packages");
  }
  return {};
}

// Packages are sent last. This check finds their problems before the release is published.
Result<> check_packages(const Push& push) {
  if (!push.twine.is_pypi()) return {};
  for (const auto& package : push.rehearsed.packages) {
    const auto reasons = forge::pypi_objections(package.asset.name, 0);
    if (reasons.empty() || !push.needs_upload(package)) continue;
    return fail("nothing was sent, since PyPI would refuse {}: {}", package.asset.name, join(reasons, "; "))
        .help("pass --no-packages, choose another index with --upload-url, or pass --force");
  }
  return {};
}

}  // namespace

std::map<int64_t, store::Provenance> source_runs(const Rehearsed& rehearsed) {
  std::map<int64_t, store::Provenance> runs;
  if (rehearsed.release) {
    for (const auto& run : store::runs_of(*rehearsed.release)) runs[run.started_ms] = run;
  }
  for (const auto& file : files_of(rehearsed)) runs[file.provenance.started_ms] = file.provenance;
  return runs;
}

Result<bool> audit_files(const Rehearsed& rehearsed,
                         const std::function<Result<>(const wheel::Finding&)>& show_finding) {
  bool has_audit_errors = false;
  std::set<std::string> audited;
  for (const auto& file : files_of(rehearsed)) {
    hash::Sha256 hash;
    TRY(http::stream_file(TRY(open_file(file.file, O_RDONLY)).get(), [&](std::string_view piece) -> Result<> {
      hash.add(piece);
      return {};
    }));
    if (hash.hex() != file.sha256) {
      return fail("{} has changed since run {} made it", file.file, file.provenance.run)
          .help("rehearse the tag again");
    }
    if (!file.name.ends_with(".whl") || !audited.insert(file.name + file.sha256).second) continue;
    auto findings = TRY(wheel::audit(file.file));
    has_audit_errors |= wheel::has_errors(findings);
    for (auto& finding : findings) {
      finding.file = file.name;
      TRY(show_finding(finding));
    }
  }
  return has_audit_errors;
}

std::string Push::destination() const {
  return options.to.empty() ? rehearsed.release->repository : options.to;
}

std::string Push::api_url() const {
  const auto given = options.api_url.empty() ? environment_value("GITHUB_API_URL") : options.api_url;
  return given.empty() ? "https://api.github.com" : given;
}

std::string Push::commit() const {
  return equal_ignoring_case(destination(), rehearsed.repository) ? rehearsed.release->provenance.base_commit
                                                                  : "";
}

bool Push::needs_upload(const store::Package& package) const {
  return options.clobber || !twine.has_sent(package.asset);
}

Result<> Push::prepare() {
  if (!options.dry_run && !rehearsed.packages.empty()) TRY(twine.find_program());
  if (!rehearsed.release) return {};
  auto token = environment_value("GH_TOKEN");
  if (token.empty()) token = environment_value("GITHUB_TOKEN");
  if (token.empty() && options.dry_run) return {};
  if (token.empty()) {
    return fail("there is no token for GitHub")
        .help("set GH_TOKEN or GITHUB_TOKEN; `gh auth token` prints yours");
  }
  github.emplace(
      TRY(forge::GitHubClient::create(api_url(), destination(), std::string(trim(token)), retry_policy)));
  survey = TRY(forge::survey_release(*github, *rehearsed.release));
  return {};
}

Result<> Push::check(bool has_audit_errors) const {
  std::vector<store::Provenance> failed_runs;
  for (const auto& [started, run] : source_runs(rehearsed)) {
    if (!store::has_succeeded(run)) failed_runs.push_back(run);
  }
  if (!failed_runs.empty() && !options.force) return refuse_failed_runs(failed_runs);
  TRY(check_index(*this));
  if (!options.force) TRY(check_packages(*this));
  if (has_audit_errors && !options.force) {
    return fail("nothing was sent, since the audit found errors").help("fix the workflow, or pass --force");
  }
  if (std::ranges::count(survey.assets, forge::Presence::different) > 0 && !options.clobber) {
    return fail("nothing was sent, since the release already has different files with the same names")
        .help("--clobber replaces them");
  }
  return {};
}

// Packages are sent last, because an upload to an index cannot be undone, and because an sdist may download
// its wheels from the release.
Result<> Push::send(const std::string& releases_directory,
                    const std::function<void(const std::string&)>& on_release) {
  if (rehearsed.release) {
    on_release(TRY(forge::push_release(*github, *rehearsed.release, survey, commit())));
    // If the mark cannot be written, the only effect is that `cache gc` keeps the file.
    for (const auto& asset : rehearsed.release->assets)
      best_effort(store::mark_as_sent(releases_directory, asset));
  }
  for (const auto& package : rehearsed.packages) {
    if (needs_upload(package)) TRY(twine.send(package.asset, retry_policy));
    best_effort(store::mark_as_sent(releases_directory, package.asset));
  }
  return {};
}

}  // namespace wheelmill::app
