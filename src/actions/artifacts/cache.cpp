// actions/cache. It restores the cache now, and saves it after the job unless there was a cache hit on the
// exact key.
#include "actions/artifacts/cached_paths.hpp"
#include "actions/builtins.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_cache(Step& step) {
  if (equal_ignoring_case(step.input("save-always"), "true")) {
    step.warn("`save-always` has no effect, on GitHub either; use actions/cache/save with `if: always()`");
  }
  // Remember the key, because its expression may give another value after the job has changed its files.
  step.saved_state()["key"] = step.input("key");
  step.saved_state()["matched"] = TRY(restore_cached_paths(step));
  return {};
}

Result<> post_cache(Step& step) {
  const auto key = value_or(step.saved_state(), "key");
  if (!key.empty() && key == value_or(step.saved_state(), "matched")) {
    step.log(fmt::format("Not saving, since the cache \"{}\" was found", key));
    return {};
  }
  TRY(save_cached_paths(step, key));
  return {};
}

}  // namespace

Implementation cache() {
  return {.run = run_cache, .post = post_cache, .needs_linux = true, .also_runs_on_windows = true};
}

}  // namespace wheelmill::actions
