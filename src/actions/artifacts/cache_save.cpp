// actions/cache/save.
#include "actions/artifacts/cached_paths.hpp"
#include "actions/builtins.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_cache_save(Step& step) {
  if (!TRY(save_cached_paths(step, step.input("key")))) step.warn("no cache was saved");
  return {};
}

}  // namespace

Implementation cache_save() {
  return {.run = run_cache_save, .needs_linux = true, .also_runs_on_windows = true};
}

}  // namespace wheelmill::actions
