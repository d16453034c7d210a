// `wheelmill release`: lists and removes local releases and packages. `release push` is in release_push.cpp.
#include <algorithm>
#include <memory>

#include "app/config/settings.hpp"
#include "app/releases/rehearsed.hpp"
#include "cli/commands/release_push.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"
#include "report/terminal/table.hpp"
#include "store/releases/publisher.hpp"
#include "store/releases/rehearsals.hpp"

namespace wheelmill::cli {
namespace {

struct ReleaseArguments : app::RehearsalChoice {
  bool json = false;
};

json::Value with_provenance(json::Object object, const store::Provenance& from) {
  object.set("run", from.run);
  object.set("result", app::result_name(from));
  object.set("directory", from.directory);
  object.set("ref", from.ref);
  object.set("commit", from.base_commit);
  object.set("uncommitted_changes", from.uncommitted_changes);
  object.set("replaced_steps", json::array_of(from.replaced_steps));
  return object;
}

json::Value listed_file(json::Object object, const store::Asset& asset) {
  object.set("name", asset.name);
  object.set("size", asset.size);
  object.set("sha256", asset.sha256);
  object.set("path", asset.file);
  return with_provenance(std::move(object), asset.provenance);
}

json::Value releases_json(const std::vector<store::Release>& releases) {
  json::Array listed;
  for (const auto& release : releases) {
    json::Array assets;
    for (const auto& asset : release.assets) assets.push_back(listed_file({}, asset));
    json::Array changed_by;
    for (const auto& run : release.changed_by) changed_by.push_back(with_provenance({}, run));
    listed.push_back(with_provenance({{"repository", release.repository},
                                      {"tag", release.tag},
                                      {"name", release.name},
                                      {"body", release.body},
                                      {"draft", release.draft},
                                      {"prerelease", release.prerelease},
                                      {"created", release.created},
                                      {"changed_by", std::move(changed_by)},
                                      {"assets", std::move(assets)}},
                                     release.provenance));
  }
  return listed;
}

json::Value packages_json(const std::vector<store::Package>& packages) {
  json::Array listed;
  for (const auto& package : packages) {
    listed.push_back(listed_file(
        {{"repository", package.repository}, {"project", package.project}, {"version", package.version}},
        package.asset));
  }
  return listed;
}

std::string describe_rehearsal(const std::string& repository, const store::Provenance& run) {
  auto text = app::describe_source(run);
  // The repository's name does not identify a project that has no origin.
  if (store::is_local_repository(repository) && !run.directory.empty()) text += ", in " + run.directory;
  return report::printable(store::has_succeeded(run) ? text
                                                     : fmt::format("{} ({})", text, app::result_name(run)));
}

std::string releases_text(const app::ReleaseStore& listed) {
  std::string text;
  for (const auto& release : listed.releases) {
    const auto* kind = release.draft ? "Draft" : release.prerelease ? "Pre-release" : "Release";
    text += report::printable(fmt::format("{} {} of {}: ", kind, release.tag, release.repository)) +
            describe_rehearsal(release.repository, store::last_run_of(release)) + "\n";
    std::vector<Strings> rows;
    rows.reserve(release.assets.size());
    for (const auto& asset : release.assets)
      rows.push_back({asset.name, format_size(asset.size), "run " + asset.provenance.run});
    text += rows.empty() ? "  no assets\n" : report::format_table(rows);
  }
  std::vector<Strings> rows;
  for (const auto& package : listed.packages) {
    const auto& from = package.asset.provenance;
    rows.push_back({package.asset.name, format_size(package.asset.size), package.repository,
                    report::printable(from.ref), describe_rehearsal(package.repository, from)});
  }
  return rows.empty() ? text : text + "Packages\n" + report::format_table(rows);
}

Result<int> list_rehearsed(const ReleaseArguments& arguments) {
  const auto all = TRY(app::read_release_store(TRY(app::load_settings())));
  const auto is_wanted = [&](const auto& item) {
    return arguments.repository.empty() || equal_ignoring_case(item.repository, arguments.repository);
  };
  app::ReleaseStore current;
  app::ReleaseStore others;
  for (const auto& release : store::fill_releases(all.releases)) {
    if (is_wanted(release))
      (store::is_current(release, all.releases) ? current : others).releases.push_back(release);
  }
  for (const auto& package : all.packages) {
    if (is_wanted(package))
      (store::is_current(package, all.packages) ? current : others).packages.push_back(package);
  }
  if (arguments.json) {
    TRY(print_json(json::Object{{"releases", releases_json(current.releases)},
                                {"packages", packages_json(current.packages)},
                                {"other_releases", releases_json(others.releases)},
                                {"other_packages", packages_json(others.packages)}}));
    return exit_success;
  }
  auto text = releases_text(current);
  if (const auto kept = releases_text(others); !kept.empty())
    text += "\nEarlier or unsuccessful rehearsals. To push or remove one, select it with --run:\n" + kept;
  TRY(print(text.empty() ? "No run has made a release or uploaded a package.\n" : text));
  return exit_success;
}

Result<> print_kept(const std::string& name) {
  return print(fmt::format("Kept {}, because a later rehearsal includes it\n", name));
}

Result<int> remove_rehearsed(const ReleaseArguments& arguments) {
  const auto settings = TRY(app::load_settings());
  const auto found = TRY(app::find_rehearsals(settings, arguments));
  const auto named = TRY(app::find_run(found, arguments.run));
  const auto is_meant = [&](const store::Provenance& run) {
    return !named || store::is_same_run(run, *named);
  };
  for (const auto& release : found.releases) {
    const auto& run = store::last_run_of(release);
    if (!is_meant(run)) continue;
    // The releases are listed newest first, so without --run no release is left that could use the assets.
    const auto still_used = TRY(store::remove_release(settings.releases_directory, release.id));
    TRY(print(fmt::format("Removed the local release {} of run {}, with {}\n", arguments.tag, run.run,
                          count_of(release.assets.size() - still_used.size(), "asset"))));
    for (const auto& name : still_used) TRY(print_kept(name));
  }
  for (const auto& package : found.packages) {
    if (!is_meant(package.asset.provenance)) continue;
    if (named && app::is_used_by_other_run(package, found)) {
      TRY(print_kept(package.asset.name));
      continue;
    }
    TRY(store::remove_package(settings.releases_directory, package));
    TRY(print(fmt::format("Removed {} of run {}\n", package.asset.name, package.asset.provenance.run)));
  }
  return exit_success;
}

}  // namespace

Command release_command() {
  const auto arguments = std::make_shared<ReleaseArguments>();
  const Option repository{"--repository", "OWNER/NAME", "Use only the releases of this repository",
                          &arguments->repository};
  return {.name = "release",
          .description = "List, publish or remove local releases",
          .subcommands = {
              {
                  .name = "list",
                  .description = "List the local releases and packages that runs have made",
                  .options = {repository, {"--json", "", "Print JSON", &arguments->json}},
                  .examples = {{"List the local releases and packages of all repositories", ""}},
                  .run = [arguments] { return list_rehearsed(*arguments); },
              },
              release_push_command(),
              {
                  .name = "remove",
                  .description = "Delete a tag's local releases and packages",
                  .options = {{"tag", "TAG", "The tag that was rehearsed", &arguments->tag, true},
                              repository,
                              {"--run", "RUN", "Delete only this run's rehearsal", &arguments->run}},
                  .examples = {{"Delete the rehearsals of a tag", "v1.0"}},
                  .run = [arguments] { return remove_rehearsed(*arguments); },
              },
          }};
}

}  // namespace wheelmill::cli
