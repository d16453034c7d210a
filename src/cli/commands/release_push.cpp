#include "cli/commands/release_push.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/config/settings.hpp"
#include "cli/rehearsed.hpp"
#include "forge/client/package_push.hpp"
#include "forge/client/release_push.hpp"
#include "forge/services/packages.hpp"
#include "hash/sha256.hpp"
#include "http/http.hpp"
#include "report/terminal/table.hpp"
#include "store/releases/rehearsals.hpp"
#include "wheel/audit/audit.hpp"

namespace wheelmill::cli {
namespace {

struct PushArguments : RehearsalChoice {
  std::string to;
  std::string api_url;
  std::string upload_url;
  std::string retries = "6";
  std::string pause = "1";
  bool no_release = false;
  bool no_packages = false;
  bool dry_run = false;
  bool yes = false;
  bool force = false;
  bool clobber = false;
};

void say_line(const std::string& line) { best_effort(print(report::printable(line) + "\n")); }

Result<http::RetryPolicy> patience_of(const PushArguments& arguments) {
  const auto retries = parse_integer(arguments.retries).value_or(-1);
  const double pause = json::to_number(arguments.pause);
  if (retries < 0 || retries > 100)
    return fail("--retries is \"{}\", and must be from 0 to 100", arguments.retries);
  if (pause >= 0 && pause <= 60) return http::RetryPolicy{static_cast<int>(retries), pause, say_line};
  return fail("--pause is \"{}\", and must be from 0 to 60 seconds", arguments.pause);
}

std::vector<store::Asset> files_of(const Rehearsed& rehearsed) {
  auto files = rehearsed.release ? rehearsed.release->assets : std::vector<store::Asset>{};
  for (const auto& package : rehearsed.packages) files.push_back(package.asset);
  return files;
}

// They are not in the commit, and may have gone into an sdist or a wheel.
void show_untracked_files(const Strings& files, const std::string& run) {
  constexpr size_t most_in_directory = 10;
  const auto top_of = [](const std::string& file) { return file.substr(0, file.find('/')); };
  std::map<std::string, Strings> by_top;
  for (const auto& file : files) by_top[top_of(file)].push_back(file);
  if (!files.empty())
    say_line(fmt::format("  Run {} saw {}:", run, count_of(files.size(), "untracked file")));
  for (const auto& [top, names] : by_top) {
    for (size_t i = 0; i < names.size() && i < most_in_directory; ++i) say_line("    " + names[i]);
    if (names.size() > most_in_directory)
      say_line(fmt::format("    and {} more in {}/", names.size() - most_in_directory, top));
  }
}

// Returns the runs that did not succeed.
std::vector<store::Provenance> show_sources(const Rehearsed& rehearsed,
                                            const std::string& releases_directory) {
  std::map<int64_t, store::Provenance> runs;
  if (rehearsed.release) {
    for (const auto& run : store::runs_of(*rehearsed.release)) runs[run.started_ms] = run;
  }
  for (const auto& file : files_of(rehearsed)) runs[file.provenance.started_ms] = file.provenance;
  std::vector<store::Provenance> failed;
  for (const auto& [started, from] : runs) {
    if (!store::has_succeeded(from)) failed.push_back(from);
    say_line(fmt::format("Made by {}, of {}{}", describe_source(from), from.workflow,
                         store::has_succeeded(from) ? "" : ": " + result_name(from)));
    for (const auto& step : from.replaced_steps) say_line("  " + step);
    show_untracked_files(store::read_untracked_files(releases_directory, from), from.run);
  }
  for (const auto& run : rehearsed.later_runs) {
    if (!runs.contains(run.started_ms))
      say_line(
          fmt::format("Left out: the later rehearsal by {}: {}", describe_source(run), result_name(run)));
  }
  if (rehearsed.outdated_packages > 0)
    say_line(
        fmt::format("Left out: {} of an older commit", count_of(rehearsed.outdated_packages, "package")));
  return failed;
}

Failure refuse_failed_runs(const std::vector<store::Provenance>& runs, const std::string& tag) {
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
      .help(
          "`wheelmill rerun {0} --failed` resumes it, and `wheelmill release remove {1} --run {0}` deletes "
          "its files; or pass --force",
          numbers.back(), tag);
}

// True when a wheel has an error. A file that is not as the run left it is worse.
Result<bool> audit_files(const Rehearsed& rehearsed) {
  bool faulty = false;
  std::set<std::string> audited;
  for (const auto& file : files_of(rehearsed)) {
    hash::Sha256 hash;
    TRY(http::pour_file(TRY(open_file(file.file, O_RDONLY)).get(), [&](std::string_view piece) -> Result<> {
      hash.add(piece);
      return {};
    }));
    if (hash.hex() != file.sha256) {
      return fail("{} has changed since run {} made it", file.file, file.provenance.run)
          .help("rehearse the tag again");
    }
    if (!file.name.ends_with(".whl") || !audited.insert(file.name + file.sha256).second) continue;
    auto findings = TRY(wheel::audit(file.file));
    faulty |= wheel::has_errors(findings);
    for (auto& finding : findings) {
      finding.file = file.name;
      TRY(print(wheel::render(finding)));
    }
  }
  return faulty;
}

struct Push {
  const PushArguments& arguments;
  const Rehearsed& rehearsed;
  const http::RetryPolicy& patience;
  forge::Twine twine;
  std::optional<forge::GitHubClient> github;  // None in a dry run without a token.
  forge::Survey survey;

  std::string destination() const {
    return arguments.to.empty() ? rehearsed.release->repository : arguments.to;
  }

  std::string api_url() const {
    const auto given = arguments.api_url.empty() ? environment_value("GITHUB_API_URL") : arguments.api_url;
    return given.empty() ? "https://api.github.com" : given;
  }

  // Another repository cannot be expected to have the commit.
  std::string commit() const {
    return equal_ignoring_case(destination(), rehearsed.repository)
               ? rehearsed.release->provenance.base_commit
               : "";
  }

  bool is_due(const store::Package& package) const {
    return arguments.clobber || !twine.has_sent(package.asset);
  }

  Result<> prepare() {
    if (!arguments.dry_run && !rehearsed.packages.empty()) TRY(twine.find_program());
    if (!rehearsed.release) return {};
    auto token = environment_value("GH_TOKEN");
    if (token.empty()) token = environment_value("GITHUB_TOKEN");
    if (token.empty() && arguments.dry_run) return {};
    if (token.empty()) {
      return fail("there is no token for GitHub")
          .help("set GH_TOKEN or GITHUB_TOKEN; `gh auth token` prints yours");
    }
    github.emplace(
        TRY(forge::GitHubClient::create(api_url(), destination(), std::string(trim(token)), patience)));
    survey = TRY(forge::survey_release(*github, *rehearsed.release));
    return {};
  }

  Result<> show_release() const {
    const auto& release = *rehearsed.release;
    const auto* kind = !github                                ? "the release"
                       : !survey.release.is(json::Kind::null) ? "into the existing release"
                       : release.draft                        ? "as the new draft"
                       : release.prerelease                   ? "as the new pre-release"
                                                              : "as the new release";
    say_line(
        fmt::format("To {} at {}, {} {}:", destination(), http::without_login(api_url()), kind, release.tag));
    std::vector<Strings> rows;
    for (size_t i = 0; i < release.assets.size(); ++i) {
      const auto presence = github ? survey.assets[i] : forge::Presence::absent;
      rows.push_back({release.assets[i].name, format_size(release.assets[i].size),
                      presence == forge::Presence::absent ? ""
                      : presence == forge::Presence::same ? "is there already"
                      : arguments.clobber                 ? "replaces another of its name"
                                                          : "differs from the one there"});
    }
    TRY(print(rows.empty() ? "  no assets\n" : report::format_table(rows)));
    if (!survey.tag_commit.empty() && !commit().empty() && survey.tag_commit != commit()) {
      say_line(fmt::format("warning: there the tag {} is at another commit, {}", release.tag,
                           survey.tag_commit.substr(0, 12)));
    }
    return {};
  }

  Result<> show() const {
    if (rehearsed.release) TRY(show_release());
    if (rehearsed.packages.empty()) return {};
    say_line(fmt::format("To {}:", twine.destination()));
    std::vector<Strings> rows;
    rows.reserve(rehearsed.packages.size());
    for (const auto& package : rehearsed.packages) {
      rows.push_back(
          {package.asset.name, format_size(package.asset.size), is_due(package) ? "" : "was sent before"});
    }
    return print(report::format_table(rows));
  }

  // PyPI is public and never takes a file back, so --force does not override this.
  Result<> check_index() const {
    for (const auto& package : rehearsed.packages) {
      if (!package.for_other_index || twine.is_chosen()) continue;
      return fail("nothing was sent, since the workflow uploads {} to another index than PyPI",
                  package.asset.name)
          .help("name the index with --upload-url or TWINE_REPOSITORY, or pass --no-packages");
    }
    return {};
  }

  // Found before the release goes, since the packages go last.
  Result<> check_packages() const {
    if (!twine.is_pypi()) return {};
    for (const auto& package : rehearsed.packages) {
      const auto reasons = forge::pypi_objections(package.asset.name, 0);
      if (reasons.empty() || !is_due(package)) continue;
      return fail("nothing was sent, since PyPI would refuse {}: {}", package.asset.name, join(reasons, "; "))
          .help("pass --no-packages, choose another index with --upload-url, or pass --force");
    }
    return {};
  }

  Result<> check(bool faulty, const std::vector<store::Provenance>& failed_runs) const {
    if (!failed_runs.empty() && !arguments.force) return refuse_failed_runs(failed_runs, arguments.tag);
    TRY(check_index());
    if (!arguments.force) TRY(check_packages());
    if (faulty && !arguments.force) {
      return fail("nothing was sent, since the audit found errors")
          .help("mend the workflow, or pass --force");
    }
    if (std::ranges::count(survey.assets, forge::Presence::different) > 0 && !arguments.clobber) {
      return fail("nothing was sent, since the release has other files of the same names")
          .help("--clobber replaces them");
    }
    return {};
  }

  // The index comes last: it never takes a file back, and an sdist may fetch its wheels from the release.
  Result<> send(const std::string& releases_directory) {
    if (rehearsed.release) {
      say_line("The release is at " +
               TRY(forge::push_release(*github, *rehearsed.release, survey, commit())));
      // Without the mark, `cache gc` only keeps the file longer.
      for (const auto& asset : rehearsed.release->assets)
        best_effort(store::mark_as_sent(releases_directory, asset));
    }
    for (const auto& package : rehearsed.packages) {
      if (is_due(package)) TRY(twine.send(package.asset, patience));
      best_effort(store::mark_as_sent(releases_directory, package.asset));
    }
    return {};
  }
};

Result<bool> user_agrees() {
  if (isatty(STDIN_FILENO) != 1)
    return fail("nothing was sent, since there is no terminal to ask").help("pass --yes");
  print_to_stderr("Publish this? [y/N] ");
  std::array<char, 64> line{};
  const auto answer = to_lower(trim({line.data(), TRY(read_some(STDIN_FILENO, line))}));
  return answer == "y" || answer == "yes";
}

Result<int> push_rehearsed(const PushArguments& arguments) {
  const auto patience = TRY(patience_of(arguments));
  if (!arguments.to.empty()) TRY(check_repository_name(arguments.to));
  const auto settings = TRY(load_settings());
  const auto& directory = settings.releases_directory;
  auto rehearsed = TRY(find_rehearsed(settings, arguments));
  if (arguments.no_release) rehearsed.release.reset();
  if (arguments.no_packages) rehearsed.packages.clear();
  if (!rehearsed.release && rehearsed.packages.empty())
    return fail("these options leave nothing of {} to send", arguments.tag);

  Push push{arguments, rehearsed, patience, forge::Twine(arguments.upload_url, directory)};
  TRY(push.prepare());
  const auto failed_runs = show_sources(rehearsed, directory);
  TRY(push.show());
  auto outcome = push.check(TRY(audit_files(rehearsed)), failed_runs);
  if (outcome && !arguments.dry_run) {
    outcome = arguments.yes || TRY(user_agrees()) ? push.send(directory) : fail("nothing was sent");
  }
  if (outcome) return exit_success;
  // A service's words may be among these.
  print_to_stderr(render({report::printable(outcome.error().message), outcome.error().help}));
  return exit_failure;
}

}  // namespace

Command release_push_command() {
  const auto arguments = std::make_shared<PushArguments>();
  auto& a = *arguments;
  return {
      "push",
      "Send a tag's local release to GitHub, and its packages to an index",
      {
          {"tag", "TAG", "The tag that was rehearsed", &a.tag, true},
          {"--repository", "OWNER/NAME", "Whose release is meant", &a.repository},
          {"--run", "RUN", "Send this run's rehearsal instead of the current one", &a.run},
          {"--to", "OWNER/NAME", "Send it to another repository", &a.to},
          {"--api-url", "URL", "GitHub's API; by default GITHUB_API_URL, or api.github.com", &a.api_url},
          {"--upload-url", "URL", "The index's address for uploads; by default twine's own", &a.upload_url},
          {"--no-release", "", "Send only the packages", &a.no_release},
          {"--no-packages", "", "Send only the release", &a.no_packages},
          {"--dry-run", "", "Show and check what would be sent", &a.dry_run},
          {"-y,--yes", "", "Do not ask", &a.yes},
          {"--force", "", "Send it despite audit errors, a failed run or PyPI's rules", &a.force},
          {"--clobber", "", "Replace assets that differ, and send packages again", &a.clobber},
          {"--retries", "N", "How often to try a request again (6)", &a.retries},
          {"--pause", "SECONDS", "The wait between changes, and before a first retry (1)", &a.pause},
      },
      [arguments] { return push_rehearsed(*arguments); }};
}

}  // namespace wheelmill::cli
