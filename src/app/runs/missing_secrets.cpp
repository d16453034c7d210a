#include "app/runs/missing_secrets.hpp"

#include <set>

#include "check/types/references.hpp"
#include "check/types/sites.hpp"

namespace wheelmill::app {
namespace {

struct SecretFinder {
  run::Callees& callees;
  std::set<std::string> names;  // In upper case, because secret names are not case-sensitive.
  std::set<const workflow::LoadedWorkflow*> seen;

  void search(const workflow::LoadedWorkflow& loaded) {
    if (!seen.insert(&loaded).second) return;
    check::Repository no_repository("");
    for (const auto& site : check::find_sites(check::outline_of(loaded), no_repository)) {
      for (const auto& expression : site.scalar->expressions) {
        for (const auto name : check::members_read(expression.tree, "secrets")) names.insert(to_upper(name));
      }
    }
    for (const auto& job : loaded.workflow.jobs) {
      if (!job.call || job.call->uses.kind == workflow::UsesKind::repository ||
          job.call->secrets.literal.string() != "inherit")
        continue;
      if (const auto callee = callees.find({}, job.call->uses.path, nullptr, {})) search(**callee);
    }
  }
};

}  // namespace

std::optional<store::Note> missing_secrets(const Preparation& prepared, run::Callees& callees) {
  SecretFinder finder{callees};
  finder.search(prepared.loaded);
  Strings missing;
  for (const auto& name : finder.names) {
    if (!prepared.options.secrets.contains(name)) missing.push_back(name);
  }
  if (missing.empty()) return std::nullopt;
  return store::Note{"these secrets were not given, and are empty: " + join(missing, ", ")};
}

}  // namespace wheelmill::app
