// Runs the cells of one job and merges their results. A cell is one combination of the job's matrix.
//
// A pool of worker threads takes the cells in order. `max-parallel` limits the size of the pool, and
// `fail-fast` fires a stop token that all cells watch.
#pragma once

#include "run/shared.hpp"

namespace wheelmill::run {

struct JobResult {
  store::Conclusion conclusion = store::Conclusion::skipped;
  json::Object outputs;
  expr::Status seen;  // The status that the job's own `if` saw.
  // This job or an earlier one really ran a cell, instead of keeping it from an earlier run.
  bool has_new_work = false;
};

// Returns the worse of two results. From worst to best, the order is failure, cancelled, success, skipped.
store::Conclusion worse(store::Conclusion a, store::Conclusion b);

JobResult run_cells(Shared& shared, const Invocation& invocation, const workflow::Job& job,
                    const expr::Scope& scope, const plan::Expansion& expansion, bool after_new_work,
                    const std::stop_token& cancel);

}  // namespace wheelmill::run
