// Replaces the actions that free disk space or add swap on GitHub's machines. It only says that it did
// nothing.
#include "actions/builtins.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_no_op(Step& step) {
  step.did_nothing("a job cannot change this machine's disks or swap");
  return {};
}

}  // namespace

Implementation no_op() { return {.run = run_no_op}; }

}  // namespace wheelmill::actions
