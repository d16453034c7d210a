#include "cli/run_services.hpp"

#include "agent/cache_folder.hpp"

namespace wheelmill::cli {
namespace {

// A run saves caches under its own ref, and also restores those of the branches that it could be merged into.
Strings cache_refs(const Preparation& prepared) {
  return {(*prepared.scope().contexts.find("github"))["ref"].string(),
          "refs/heads/" + prepared.occasion.base_branch, "refs/heads/" + prepared.source.default_branch};
}

}  // namespace

RunServices::RunServices(const Preparation& prepared, const store::RunFolder& folder,
                         store::Snapshot& snapshot)
    : artifacts(folder.artifacts()),
      caches(agent::CacheFolder{prepared.settings.cache_folder}.action_caches(), prepared.source.repository,
             cache_refs(prepared)),
      repositories(snapshot, prepared.mirrors, folder.scratch(), prepared.options.job_spec.offline),
      archives(repositories, agent::CacheFolder{prepared.settings.cache_folder}.actions()),
      services{artifacts, caches,           repositories,
               archives,  folder.scratch(), prepared.options.job_spec.offline} {}

}  // namespace wheelmill::cli
