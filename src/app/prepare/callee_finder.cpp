#include "app/prepare/callee_finder.hpp"

namespace wheelmill::app {

Result<> CalleeFinder::prepare_to_fetch(const std::string& repository) {
  const bool is_offline = prepared_.options.job_spec.offline;
  const bool is_mirrored = prepared_.mirrors.contains(to_lower(repository)) &&
                           !equal_ignoring_case(repository, prepared_.source.repository);
  if (!is_mirrored && fetching_ == Fetching::mirrors_only) {
    return fail("{} has no mirror", repository)
        .help("pass --mirror {}=DIRECTORY{}", repository, is_offline ? "" : ", or --compute to fetch it");
  }
  if (repositories_) return {};
  const auto& scratch = scratch_.emplace(TRY(TemporaryDirectory::create())).path();
  snapshot_.emplace(prepared_.source, scratch + "/source", prepared_.source.ref, prepared_.private_files);
  // A workflow may call its own repository by name.
  if (fetching_ == Fetching::network) TRY(snapshot_->freeze());
  repositories_.emplace(*snapshot_, prepared_.mirrors, scratch, is_offline);
  return {};
}

Result<plan::Callee> CalleeFinder::operator()(const plan::Callee& caller, const workflow::Job& job) {
  const auto& uses = job.call->uses;
  const auto origin = run::origin_repository_of(uses, {caller.repository, caller.ref});
  if (origin.repository.empty()) return prepared_.callees->find_for_plan(caller, job, nullptr, {});

  const auto name = fmt::format("{}/{}@{}", origin.repository, uses.path, origin.ref);
  if (const auto failure = failures_.find(name); failure != failures_.end()) return Failure(failure->second);
  TRY(prepare_to_fetch(origin.repository));
  const auto wait = notify_if_slow("the download of " + name, prepared_.notify);
  if (const auto loaded = prepared_.callees->find(origin, uses.path, &*repositories_, {}); !loaded)
    return Failure(failures_[name] = loaded.error());
  return prepared_.callees->find_for_plan(caller, job, &*repositories_, {});
}

}  // namespace wheelmill::app
