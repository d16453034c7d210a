// Replaces wheelmill's own action, so that a rehearsal downloads nothing and keeps the run's compile cache.
#include "actions/builtins.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_compile_cache(Step& step) {
  step.log("This step does nothing, because the options of `wheelmill run` control the compile cache");
  return {};
}

}  // namespace

Implementation compile_cache() { return {.run = run_compile_cache}; }

}  // namespace wheelmill::actions
