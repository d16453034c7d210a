// Runs the cells of one job, within `max-parallel` and `fail-fast`, and joins their results.
#pragma once

#include "run/shared.hpp"

namespace wheelmill::run {

struct JobResult {
  store::Conclusion conclusion = store::Conclusion::skipped;
  json::Object outputs;
  expr::Status seen;          // By its own condition.
  bool has_new_work = false;  // It, or a job before it, ran a cell that was not kept from an earlier run.
};

// A failure outweighs a cancellation, which outweighs a success, which outweighs a skip.
store::Conclusion worse(store::Conclusion a, store::Conclusion b);

JobResult run_cells(Shared& shared, const Invocation& invocation, const workflow::Job& job,
                    const expr::Scope& scope, const plan::Expansion& expansion, bool after_new_work,
                    const std::stop_token& cancel);

}  // namespace wheelmill::run
