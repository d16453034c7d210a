// The actions for GitHub Pages. The site is packed and stored as an artifact, as on GitHub, but it is not
// deployed.
#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

// The address of the repository's site, if it has no custom domain.
struct PagesAddress {
  std::string host;
  std::string path;

  std::string url() const { return "https://" + host + path; }
};

PagesAddress pages_address(const Step& step) {
  const auto repository = step.variable("GITHUB_REPOSITORY");
  const auto host = to_lower(parent_path(repository)) + ".github.io";
  return {host, equal_ignoring_case(file_name(repository), host) ? "" : "/" + file_name(repository)};
}

Result<> run_configure_pages(Step& step) {
  const auto address = pages_address(step);
  step.set_output("base_url", address.url());
  step.set_output("origin", "https://" + address.host);
  step.set_output("host", address.host);
  step.set_output("base_path", address.path);
  step.did_nothing("a rehearsal changes no settings of GitHub Pages");
  return {};
}

Result<> run_upload_pages_artifact(Step& step) {
  const std::string file = "artifact.tar";
  const auto archive = join_path(step.place().temp, file);
  Strings command{"tar",           "--create",           "--file",         archive,
                  "--dereference", "--hard-dereference", "--exclude=.git", "--exclude=.github"};
  if (!step.is_before({4}) && !TRY(step.flag("include-hidden-files")))
    command.emplace_back("--exclude=.[^/]*");
  command.insert(command.end(), {"--directory", step.resolve(step.input("path")), "."});
  TRY(step.run(command));

  const auto staged = TRY(TemporaryDirectory::create(step.services().scratch));
  TRY(step.job().fetch_file(archive, join_path(staged.path(), file), step.stop()));
  const auto artifact =
      TRY(step.services().artifacts.add(step.input("name"), staged.path(), {file}, store::IfPresent::fail));
  step.announce(artifact);
  step.log(fmt::format("Stored the site as the artifact \"{}\"", artifact.name));
  step.set_output("artifact_id", std::to_string(artifact.id));
  return {};
}

Result<> run_deploy_pages(Step& step) {
  const auto name = step.input("artifact_name").empty() ? "github-pages" : step.input("artifact_name");
  if (!step.services().artifacts.find(name)) {
    return fail("this run has no artifact \"{}\" to deploy", name)
        .help("upload the site with actions/upload-pages-artifact first");
  }
  step.set_output("page_url", pages_address(step).url() + "/");
  step.did_nothing(fmt::format("a rehearsal deploys no site; the artifact \"{}\" holds it", name));
  return {};
}

}  // namespace

Implementation configure_pages() { return {.run = run_configure_pages}; }
Implementation upload_pages_artifact() { return {.run = run_upload_pages_artifact, .needs_linux = true}; }
Implementation deploy_pages() { return {.run = run_deploy_pages}; }

}  // namespace wheelmill::actions
