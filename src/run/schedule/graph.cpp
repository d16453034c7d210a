// Every job has a thread that waits for its needs, and every running cell has one more.
#include "run/schedule/graph.hpp"

#include <algorithm>
#include <future>

namespace wheelmill::run {
namespace {

using store::Conclusion;

json::Value context_of(const JobResult& job) {
  return json::Object{{"result", name_of(job.conclusion)}, {"outputs", job.outputs}};
}

class Graph {
 public:
  Graph(Shared& shared, const Invocation& invocation, std::stop_token cancel)
      : shared_(shared), invocation_(invocation), cancel_(std::move(cancel)) {}

  Result<WorkflowResult> run(const plan::Plan& plan, const Gate& gate) {
    Jobs jobs;
    for (const auto& planned : plan.jobs) {
      if (gate.first.contains(planned.job->id)) start(*planned.job, jobs);
    }
    const auto went_well = [](const auto& job) {
      return worse(job.second.get().conclusion, Conclusion::success) == Conclusion::success;
    };
    if (gate.check && std::ranges::all_of(jobs, went_well)) TRY(gate.check());
    for (const auto& planned : plan.jobs) {
      if (!gate.first.contains(planned.job->id)) start(*planned.job, jobs);
    }
    WorkflowResult result;
    for (const auto& [id, job] : jobs) {
      result.conclusion = worse(result.conclusion, job.get().conclusion);
      result.has_new_work |= job.get().has_new_work;
      result.jobs.set(id, context_of(job.get()));
    }
    return result;
  }

 private:
  using Jobs = std::map<std::string, std::shared_future<JobResult>>;

  // Returns false for a job that `only_jobs` omits, or that calls a workflow of which it omits a part.
  bool runs_completely(const workflow::Job& job) const {
    return shared_.only_jobs.empty() || plan::includes_job(shared_.only_jobs, invocation_.id_prefix + job.id);
  }

  void start(const workflow::Job& job, Jobs& jobs) {
    if (!runs_completely(job) && !plan::includes_callee_of(shared_.only_jobs, invocation_.id_prefix + job.id))
      return;
    Jobs needs;
    for (const auto& need : job.needs) needs.emplace(need.text, jobs.at(need.text));
    jobs[job.id] = std::async(std::launch::async, [this, &job, needs] { return run_after(job, needs); });
  }

  JobResult run_after(const workflow::Job& job, const Jobs& needs) {
    auto scope = invocation_.scope;
    json::Object context;
    std::string skip_reason = "an earlier job did not succeed";
    bool after_new_work = invocation_.after_new_work;
    for (const auto& [id, future] : needs) {
      const auto& need = future.get();
      after_new_work |= need.has_new_work;
      context.set(id, context_of(need));
      scope.status = plan::after_need(scope.status, name_of(need.conclusion), need.seen);
      if (need.conclusion != Conclusion::success) {
        skip_reason = fmt::format("it needs {}, whose result is {}", id, name_of(need.conclusion));
      }
    }
    scope.contexts.set("needs", std::move(context));

    auto result = decide_and_run(job, scope, skip_reason, after_new_work);
    if (!result)
      result =
          without_cells(job, Conclusion::failure, shared_.masker.mask_pieces(error_as_text(result.error())));
    result->seen = scope.status;
    result->has_new_work |= after_new_work;
    if (runs_completely(job) && worse(result->conclusion, Conclusion::success) == Conclusion::success) {
      const std::lock_guard lock(shared_.cells_mutex);
      shared_.results[invocation_.key_prefix + job.id] = context_of(*result);
    }
    return *std::move(result);
  }

  Result<JobResult> decide_and_run(const workflow::Job& job, const expr::Scope& scope,
                                   const std::string& skip_reason, bool after_new_work) {
    // If the job's `if` still holds after a cancellation, only the user can cancel the job. Fail-fast in a
    // caller and concurrency groups cannot.
    auto cancelled = scope;
    cancelled.status = {.success = false, .failure = scope.status.failure, .cancelled = true};
    const bool survives_cancel =
        started_ && workflow::evaluate_condition(job.condition, cancelled).value_or(false);
    const auto& cancel = survives_cancel ? shared_.interrupt : cancel_;
    if (cancel.stop_requested()) return without_cells(job, Conclusion::cancelled, "");
    if (!cancel_.stop_requested() && !TRY(workflow::evaluate_condition(job.condition, scope))) {
      const bool blocked = !scope.status.success && !workflow::uses_status_function(job.condition);
      if (plan::may_have_matrix(job)) {
        const std::lock_guard lock(shared_.cells_mutex);
        shared_.skipped_matrices.insert(invocation_.id_prefix + job.id);
      }
      return without_cells(
          job, Conclusion::skipped,
          blocked ? skip_reason : fmt::format("its condition is false: {}", trim(job.condition.text)));
    }
    auto expansion = TRY(plan::expand_job(job, scope));
    {
      const std::lock_guard lock(shared_.cells_mutex);
      shared_.cells.insert(shared_.cells.end(), expansion.cells.begin(), expansion.cells.end());
    }
    expansion.cells = plan::filter_cells(std::move(expansion.cells), shared_.options.selection.matrix);
    if (expansion.cells.empty())
      return without_cells(job, Conclusion::skipped, "--matrix selects none of its cells");
    std::erase_if(expansion.cells, [&](const plan::Cell& cell) { return leave_out(job, cell); });
    if (expansion.cells.empty()) return JobResult{Conclusion::skipped};
    return run_cells(shared_, invocation_, job, scope, expansion, after_new_work, cancel);
  }

  // If the selection leaves the cell out, reports it as skipped and returns true.
  bool leave_out(const workflow::Job& job, const plan::Cell& cell) {
    const auto& why_left_out = shared_.options.selection.why_left_out;
    const auto reason = why_left_out && !job.call ? why_left_out(cell) : "";
    if (reason.empty()) return false;
    const auto number = shared_.queue(invocation_, job, cell);
    shared_.events.emit(store::JobFinished{number, Conclusion::skipped, 0, shared_.masker.mask(reason)});
    const std::lock_guard lock(shared_.cells_mutex);
    ++shared_.left_out[reason];
    return true;
  }

  JobResult without_cells(const workflow::Job& job, Conclusion conclusion, const std::string& reason) {
    const auto name = job.name && !workflow::has_expression(job.name) ? job.name.text : job.id;
    const auto number = shared_.queue(invocation_, job, {.name = name});
    shared_.events.emit(store::JobFinished{number, conclusion, 0, shared_.masker.mask(reason)});
    return {conclusion};
  }

  Shared& shared_;
  const Invocation& invocation_;
  std::stop_token cancel_;
  // False if the workflow was cancelled while it waited in its concurrency group.
  bool started_ = !cancel_.stop_requested();
};

}  // namespace

Result<WorkflowResult> run_jobs(Shared& shared, Invocation invocation, const plan::Plan& plan,
                                const std::stop_token& cancel, const Gate& gate) {
  const std::stop_source own_cancel;
  const std::stop_callback on_cancel(cancel, [&] { own_cancel.request_stop(); });
  const auto& workflow = invocation.workflow;
  const auto membership = TRY(
      join_concurrency_group(shared, workflow.concurrency, invocation.scope, invocation.groups, own_cancel));
  auto result = TRY(Graph(shared, invocation, own_cancel.get_token()).run(plan, gate));
  if (own_cancel.stop_requested()) result.conclusion = Conclusion::cancelled;
  if (membership && membership->is_displaced()) {
    shared.events.note(
        fmt::format("a later run or job in its concurrency group cancelled {}", workflow.file));
  }
  return result;
}

}  // namespace wheelmill::run
