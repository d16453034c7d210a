#include "cli/commands/release_push.hpp"

#include <unistd.h>

#include <array>
#include <memory>

#include "app/config/settings.hpp"
#include "app/releases/push.hpp"
#include "base/files.hpp"
#include "cli/terminal/output.hpp"
#include "forge/client/release_push.hpp"
#include "http/http.hpp"
#include "report/terminal/table.hpp"
#include "store/releases/rehearsals.hpp"

namespace wheelmill::cli {
namespace {

struct PushArguments : app::RehearsalChoice, app::PushOptions {
  std::string upload_url;
  std::string retries = "6";
  std::string pause = "1";
  bool no_release = false;
  bool no_packages = false;
  bool yes = false;
};

void print_line(const std::string& line) { best_effort(print(report::printable(line) + "\n")); }

Result<http::RetryPolicy> retry_policy_of(const PushArguments& arguments) {
  const auto retries = parse_integer(arguments.retries).value_or(-1);
  const double pause = json::to_number(arguments.pause);
  if (retries < 0 || retries > 100)
    return fail("invalid --retries \"{}\": expected a number from 0 to 100", arguments.retries);
  if (pause >= 0 && pause <= 60) return http::RetryPolicy{static_cast<int>(retries), pause, print_line};
  return fail("invalid --pause \"{}\": expected a number from 0 to 60 seconds", arguments.pause);
}

// Untracked files are not in the commit, but the build may have put them into an sdist or a wheel.
void show_untracked_files(const Strings& files, const std::string& run) {
  constexpr size_t most_in_directory = 10;
  const auto top_of = [](const std::string& file) { return file.substr(0, file.find('/')); };
  std::map<std::string, Strings> by_top;
  for (const auto& file : files) by_top[top_of(file)].push_back(file);
  if (!files.empty())
    print_line(fmt::format("  Run {} saw {}:", run, count_of(files.size(), "untracked file")));
  for (const auto& [top, names] : by_top) {
    for (size_t i = 0; i < names.size() && i < most_in_directory; ++i) print_line("    " + names[i]);
    if (names.size() > most_in_directory)
      print_line(fmt::format("    and {} more in {}/", names.size() - most_in_directory, top));
  }
}

void show_sources(const app::Rehearsed& rehearsed, const std::string& releases_directory) {
  const auto runs = app::source_runs(rehearsed);
  for (const auto& [started, from] : runs) {
    print_line(fmt::format("Made by {}, of {}{}", app::describe_source(from), from.workflow,
                           store::has_succeeded(from) ? "" : ": " + app::result_name(from)));
    for (const auto& step : from.replaced_steps) print_line("  " + step);
    show_untracked_files(store::read_untracked_files(releases_directory, from), from.run);
  }
  for (const auto& run : rehearsed.later_runs) {
    if (!runs.contains(run.started_ms))
      print_line(fmt::format("Left out: the later rehearsal by {}: {}", app::describe_source(run),
                             app::result_name(run)));
  }
  if (rehearsed.outdated_packages > 0)
    print_line(
        fmt::format("Left out: {} of an older commit", count_of(rehearsed.outdated_packages, "package")));
}

Result<> show_release(const app::Push& push) {
  const auto& survey = push.survey;
  const auto& release = *push.rehearsed.release;
  const auto* kind = !push.github                           ? "the release"
                     : !survey.release.is(json::Kind::null) ? "into the existing release"
                     : release.draft || push.options.draft  ? "as the new draft"
                     : release.prerelease                   ? "as the new pre-release"
                                                            : "as the new release";
  print_line(fmt::format("To {} at {}, {} {}:", push.destination(), http::without_login(push.api_url()), kind,
                         release.tag));
  std::vector<Strings> rows;
  for (size_t i = 0; i < release.assets.size(); ++i) {
    const auto presence = push.github ? survey.assets[i] : forge::Presence::absent;
    rows.push_back({release.assets[i].name, format_size(release.assets[i].size),
                    presence == forge::Presence::absent ? ""
                    : presence == forge::Presence::same ? "is there already"
                    : push.options.clobber              ? "replaces a different file"
                                                        : "differs from the one there"});
  }
  TRY(print(rows.empty() ? "  no assets\n" : report::format_table(rows)));
  if (!survey.tag_commit.empty() && !push.commit().empty() && survey.tag_commit != push.commit()) {
    print_line(fmt::format("warning: on GitHub, the tag {} is at another commit, {}", release.tag,
                           survey.tag_commit.substr(0, 12)));
  }
  return {};
}

Result<> show_destinations(const app::Push& push) {
  const auto& rehearsed = push.rehearsed;
  if (rehearsed.release) TRY(show_release(push));
  if (rehearsed.packages.empty()) return {};
  print_line(fmt::format("To {}:", push.twine.destination()));
  std::vector<Strings> rows;
  rows.reserve(rehearsed.packages.size());
  for (const auto& package : rehearsed.packages) {
    rows.push_back({package.asset.name, format_size(package.asset.size),
                    push.needs_upload(package) ? "" : "was sent before"});
  }
  return print(report::format_table(rows));
}

Result<bool> user_agrees() {
  if (isatty(STDIN_FILENO) != 1)
    return fail("nothing was sent, since there is no terminal to ask for confirmation").help("pass --yes");
  print_to_stderr("Publish this? [y/N] ");
  std::array<char, 64> line{};
  const auto answer = to_lower(trim({line.data(), TRY(read_some(STDIN_FILENO, line))}));
  return answer == "y" || answer == "yes";
}

Result<int> push_rehearsed(const PushArguments& arguments) {
  const auto retry_policy = TRY(retry_policy_of(arguments));
  if (!arguments.to.empty()) TRY(app::check_repository_name(arguments.to));
  const auto settings = TRY(app::load_settings());
  const auto& directory = settings.releases_directory;
  auto rehearsed = TRY(app::find_rehearsed(settings, arguments));
  if (arguments.no_release) rehearsed.release.reset();
  // A version on PyPI takes files for only some days, so the packages wait until the release is complete.
  if (arguments.no_packages || arguments.draft) rehearsed.packages.clear();
  if (!rehearsed.release && rehearsed.packages.empty())
    return fail("these options leave nothing of {} to send", arguments.tag);

  app::Push push{arguments, rehearsed, retry_policy, forge::Twine(arguments.upload_url, directory)};
  TRY(push.prepare());
  show_sources(rehearsed, directory);
  TRY(show_destinations(push));
  const auto show_finding = [](const wheel::Finding& finding) { return print(wheel::render(finding)); };
  const bool has_audit_errors = TRY(app::audit_files(rehearsed, show_finding));
  auto outcome = push.check(has_audit_errors);
  if (outcome && !arguments.dry_run) {
    const auto show_address = [](const std::string& url) { print_line("The release is at " + url); };
    outcome =
        arguments.yes || TRY(user_agrees()) ? push.send(directory, show_address) : fail("nothing was sent");
  }
  if (outcome) return exit_success;
  // The message may contain text from a server, so control characters are removed.
  print_to_stderr(render({report::printable(outcome.error().message), outcome.error().help}));
  return exit_failure;
}

}  // namespace

Command release_push_command() {
  const auto arguments = std::make_shared<PushArguments>();
  auto& a = *arguments;
  return {
      .name = "push",
      .description = "Publish a tag's local release to GitHub, and its packages to a package index",
      .options =
          {
              {"tag", "TAG", "The tag that was rehearsed", &a.tag, true},
              {"--repository", "OWNER/NAME", "The repository for which the tag was rehearsed", &a.repository},
              {"--run", "RUN", "Send this run's rehearsal instead of the current one", &a.run},
              {"--to", "OWNER/NAME", "Publish the release in another repository", &a.to},
              {"--api-url", "URL", "The URL of GitHub's API; by default GITHUB_API_URL, or api.github.com",
               &a.api_url},
              {"--upload-url", "URL", "The upload URL of the package index; by default from twine's settings",
               &a.upload_url},
              {"--no-release", "", "Send only the packages", &a.no_release},
              {"--no-packages", "", "Send only the release", &a.no_packages},
              {"--dry-run", "", "Show and check what would be sent", &a.dry_run},
              {"-y,--yes", "", "Do not ask for confirmation", &a.yes},
              {"--force", "", "Publish despite audit errors, a failed run or PyPI's rules", &a.force},
              {"--draft", "", "Upload to a draft that a later push publishes, and send no packages",
               &a.draft},
              {"--complete", "", "Publish an immutable release although a run failed or ran only some cells",
               &a.complete},
              {"--clobber", "", "Replace assets that differ, and send packages again", &a.clobber},
              {"--retries", "N", "How many times to retry a request; by default 6", &a.retries},
              {"--pause", "SECONDS",
               "The delay between changes on GitHub, and before the first retry; by default 1", &a.pause},
          },
      .examples = {{"Show and audit the files, and send nothing", "v1.0 --dry-run"},
                   {"Publish the release in a fork", "v1.0 --to OWNER/NAME"},
                   {"Publish an earlier rehearsal of the tag", "v1.0 --run 7"}},
      .run = [arguments] { return push_rehearsed(*arguments); },
  };
}

}  // namespace wheelmill::cli
