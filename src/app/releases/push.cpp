#include "app/releases/push.hpp"

#include <fcntl.h>
#include <algorithm>
#include <set>

#include "app/releases/push_limits.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "hash/sha256.hpp"
#include "http/http.hpp"
#include "store/releases/rehearsals.hpp"
#include "wheel/packaging/name.hpp"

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

// If PyPI cannot be asked, the push goes on, and twine reports any refusal.
void survey_pypi(Push& push) {
  const auto index = push.twine.pypi_index();
  if (index.empty() || !check_index(push)) return;
  for (const auto& package : push.rehearsed.packages) {
    const auto [entry, is_new] = push.pypi_files.try_emplace(wheel::normal_project(package.project));
    if (!is_new) continue;
    if (auto files = forge::fetch_pypi_files(index, package.project)) {
      entry->second = *std::move(files);
    } else {
      push.retry_policy.say(fmt::format("warning: the files that PyPI already has were not checked: {}",
                                        files.error().message));
    }
  }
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
  if (forge::is_on_pypi(package.asset, files_on_pypi(package.project))) return false;
  return options.clobber || !twine.has_sent(package.asset);
}

const forge::PypiFiles& Push::files_on_pypi(const std::string& project) const {
  static const forge::PypiFiles none;
  const auto found = pypi_files.find(wheel::normal_project(project));
  return found == pypi_files.end() ? none : found->second;
}

Result<> Push::prepare() {
  if (!options.dry_run && !rehearsed.packages.empty()) TRY(twine.find_program());
  survey_pypi(*this);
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
  if (!options.draft && !options.complete && forge::would_publish(*rehearsed.release, survey) &&
      !why_incomplete(rehearsed).empty()) {
    immutability = TRY(forge::ask_immutability(*github));
  }
  return {};
}

Result<> Push::check(bool has_audit_errors) const {
  std::vector<store::Provenance> failed_runs;
  for (const auto& [started, run] : source_runs(rehearsed)) {
    if (!store::has_succeeded(run)) failed_runs.push_back(run);
  }
  if (!failed_runs.empty() && !options.force) return refuse_failed_runs(failed_runs);
  TRY(check_index(*this));
  if (rehearsed.release) TRY(check_github_limits(*this));
  TRY(check_sealing(*this));
  // Packages are sent last, so their problems must be found before the release is published.
  if (!options.force) TRY(check_pypi_limits(*this));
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
    on_release(TRY(forge::push_release(*github, *rehearsed.release, survey, commit(), options.draft)));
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
