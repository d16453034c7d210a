// actions/cache/restore.
#include "actions/artifacts/cached_paths.hpp"
#include "actions/builtins.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_cache_restore(Step& step) {
  step.set_output("cache-primary-key", step.input("key"));
  const auto matched = TRY(restore_cached_paths(step));
  if (!matched.empty()) step.set_output("cache-matched-key", matched);
  return {};
}

}  // namespace

Implementation cache_restore() {
  return {.run = run_cache_restore, .needs_linux = true, .also_runs_on_windows = true};
}

}  // namespace wheelmill::actions
