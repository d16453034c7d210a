#include "app/runs/run_services.hpp"

#include "agent/outer/cache_directory.hpp"
#include "forge/server/forge_server.hpp"
#include "forge/services/release_forms.hpp"
#include "plan/tree.hpp"

namespace wheelmill::app {
namespace {

// A run saves caches under its own ref, and also restores those of the branches that it could be merged into.
Strings cache_refs(const Preparation& prepared) {
  Strings refs{(*prepared.scope().contexts.find("github"))["ref"].string()};
  if (refs.front().starts_with("refs/pull/"))
    refs.push_back("refs/heads/" + prepared.trigger_context.base_branch);
  refs.push_back("refs/heads/" + prepared.source.default_branch);
  return refs;
}

store::Provenance provenance_of(const Preparation& prepared) {
  const auto& source = prepared.source;
  store::Provenance provenance{.run = prepared.run_number,
                               .started_ms = prepared.started_ms,
                               .workflow = prepared.loaded.workflow.file,
                               .ref = source.ref,
                               .commit = source.commit,
                               .base_commit = source.uncommitted_changes ? source.parent : source.commit,
                               .uncommitted_changes = source.uncommitted_changes,
                               .directory = source.directory,
                               .commit_without_logs = source.commit_without_logs};
  const auto& selection = prepared.options.selection;
  provenance.is_partial = !selection.jobs.empty() || !selection.matrix.empty() ||
                          std::ranges::any_of(plan::all_jobs(prepared.plan), [](const plan::PlacedJob& job) {
                            return !job.planned->left_out.empty();
                          });
  for (const auto& step : prepared.replacements.applied())
    provenance.replaced_steps.push_back(store::describe(step));
  return provenance;
}

// On GitHub, the release already exists when its event starts the run.
Result<> make_event_release(Preparation& prepared, store::Publisher& publisher) {
  const auto& repository = prepared.source.repository;
  const auto event_release = (*prepared.scope().contexts.find("github"))["event"]["release"];
  const auto& tag = event_release["tag_name"].string();
  auto release = TRY(publisher.find_tag(repository, tag));
  if (!release) {
    auto created = TRY(publisher.create({.repository = repository,
                                         .tag = tag,
                                         .target = event_release["target_commitish"].string(),
                                         .name = event_release["name"].string(),
                                         .body = event_release["body"].string(),
                                         .draft = event_release["draft"].boolean(),
                                         .prerelease = event_release["prerelease"].boolean()}));
    if (!created) return fail("the release {} already exists", tag);
    release = std::move(created->release);
  }
  // A payload that was saved from GitHub must not keep the real release's id and URLs.
  auto payload = prepared.trigger_context.given_payload.object();
  auto members = event_release.object();
  const auto local = forge::release_form(forge::placeholder_forge_url, *release);
  for (const auto* name : {"id", "node_id", "url", "assets_url", "upload_url"})
    members.set(name, local[name]);
  payload.set("release", std::move(members));
  prepared.trigger_context.given_payload = std::move(payload);
  return {};
}

}  // namespace

RunServices::RunServices(const Preparation& prepared, const store::RunDirectory& directory,
                         store::Snapshot& snapshot)
    : artifacts(directory.artifacts()),
      caches(agent::CacheDirectory{prepared.settings.cache_directory}.action_caches(),
             prepared.source.repository + store::project_suffix(prepared.source), cache_refs(prepared)),
      repositories(snapshot, prepared.mirrors, directory.scratch(), prepared.options.job_spec.offline),
      archives(repositories, agent::CacheDirectory{prepared.settings.cache_directory}.actions()),
      publisher(prepared.settings.releases_directory, provenance_of(prepared),
                prepared.source.untracked_files),
      remotes(snapshot, directory.scratch()),
      services{artifacts, caches,  repositories,        archives,
               publisher, remotes, directory.scratch(), prepared.options.job_spec.offline} {}

void RunServices::prepare_release_event(Preparation& prepared) {
  if (prepared.trigger_context.event.name != "release") return;
  const auto made = make_event_release(prepared, publisher);
  if (!made) prepared.notify(render(made.error(), {}, "warning"));
}

}  // namespace wheelmill::app
