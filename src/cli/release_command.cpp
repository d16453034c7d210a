// `wheelmill release`: lists and removes what runs have published. release_push.cpp sends it on.
#include <memory>

#include "cli/command.hpp"
#include "cli/rehearsed.hpp"
#include "cli/release_push.hpp"
#include "cli/settings.hpp"
#include "report/table.hpp"
#include "store/publisher.hpp"

namespace wheelmill::cli {
namespace {

struct ReleaseArguments {
  std::string tag;
  std::string repository;
  bool json = false;
};

expr::Value with_provenance(expr::Object object, const store::Provenance& from) {
  object.set("run", from.run);
  object.set("ref", from.ref);
  object.set("commit", from.base_commit);
  object.set("uncommitted_changes", from.uncommitted_changes);
  object.set("replaced_steps", expr::array_of(from.replaced_steps));
  return object;
}

expr::Value listed_file(expr::Object object, const store::Asset& asset) {
  object.set("name", asset.name);
  object.set("size", asset.size);
  object.set("sha256", asset.sha256);
  object.set("path", asset.file);
  return with_provenance(std::move(object), asset.provenance);
}

expr::Value releases_json(const std::vector<store::Release>& releases,
                          const std::vector<store::Package>& packages) {
  expr::Array all_releases;
  for (const auto& release : releases) {
    expr::Array assets;
    for (const auto& asset : release.assets) assets.push_back(listed_file({}, asset));
    all_releases.push_back(with_provenance({{"repository", release.repository},
                                            {"tag", release.tag},
                                            {"name", release.name},
                                            {"body", release.body},
                                            {"draft", release.draft},
                                            {"prerelease", release.prerelease},
                                            {"created", release.created},
                                            {"assets", std::move(assets)}},
                                           release.provenance));
  }
  expr::Array all_packages;
  for (const auto& package : packages) {
    all_packages.push_back(listed_file(
        {{"repository", package.repository}, {"project", package.project}, {"version", package.version}},
        package.asset));
  }
  return expr::Object{{"releases", std::move(all_releases)}, {"packages", std::move(all_packages)}};
}

std::string releases_text(const std::vector<store::Release>& releases,
                          const std::vector<store::Package>& packages) {
  if (releases.empty() && packages.empty()) return "No run has made a release or uploaded a package.\n";
  std::string text;
  for (const auto& release : releases) {
    const auto* kind = release.draft ? "Draft" : release.prerelease ? "Pre-release" : "Release";
    text += report::printable(fmt::format("{} {} of {}: {}", kind, release.tag, release.repository,
                                          describe_source(release.provenance))) +
            "\n";
    std::vector<Strings> rows;
    rows.reserve(release.assets.size());
    for (const auto& asset : release.assets)
      rows.push_back({asset.name, format_size(asset.size), "run " + asset.provenance.run});
    text += rows.empty() ? "  no assets\n" : report::format_table(rows);
  }
  std::vector<Strings> rows;
  for (const auto& package : packages) {
    const auto& from = package.asset.provenance;
    rows.push_back({package.asset.name, format_size(package.asset.size), package.repository,
                    report::printable(from.ref), describe_source(from)});
  }
  return rows.empty() ? text : text + "Packages\n" + report::format_table(rows);
}

Result<int> list_rehearsed(const ReleaseArguments& arguments) {
  const auto folder = TRY(load_settings()).releases_folder;
  auto releases = TRY(store::read_releases(folder));
  auto packages = TRY(store::read_packages(folder));
  const auto is_other = [&](const auto& item) {
    return !arguments.repository.empty() && !equal_ignoring_case(item.repository, arguments.repository);
  };
  std::erase_if(releases, is_other);
  std::erase_if(packages, is_other);
  TRY(arguments.json ? print_json(releases_json(releases, packages))
                     : print(releases_text(releases, packages)));
  return exit_success;
}

Result<int> remove_rehearsed(const ReleaseArguments& arguments) {
  const auto folder = TRY(load_settings()).releases_folder;
  auto found = find_rehearsed(folder, arguments.tag, arguments.repository);
  const auto repository = TRY(found).repository;
  // Drafts and the packages of older commits come to light one after another.
  for (; found; found = find_rehearsed(folder, arguments.tag, repository)) {
    if (found->release) {
      TRY(store::remove_release(folder, found->release->id));
      TRY(print(fmt::format("Removed the local release {}, with {}\n", arguments.tag,
                            count_of(found->release->assets.size(), "asset"))));
    }
    for (const auto& package : found->packages) {
      TRY(store::remove_package(folder, package));
      TRY(print(fmt::format("Removed {}\n", package.asset.name)));
    }
  }
  return exit_success;
}

}  // namespace

Command release_command() {
  const auto arguments = std::make_shared<ReleaseArguments>();
  const Option repository{"--repository", "OWNER/NAME", "Whose releases are meant", &arguments->repository};
  return {.name = "release",
          .description = "List and publish local releases",
          .subcommands = {
              {"list",
               "Show the releases and packages that runs have made",
               {repository, {"--json", "", "Print JSON", &arguments->json}},
               [arguments] { return list_rehearsed(*arguments); }},
              release_push_command(),
              {"remove",
               "Delete a tag's local release and packages",
               {{"tag", "TAG", "The tag that was rehearsed", &arguments->tag, true}, repository},
               [arguments] { return remove_rehearsed(*arguments); }},
          }};
}

}  // namespace wheelmill::cli
