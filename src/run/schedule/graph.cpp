// Every job has a thread that waits for its needs, and every running cell has one more.
#include "run/schedule/graph.hpp"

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

  WorkflowResult run(const plan::Plan& plan) {
    Jobs jobs;
    for (const auto& planned : plan.jobs) {
      const auto* job = planned.job;
      Jobs needs;
      for (const auto& need : job->needs) needs.emplace(need.text, jobs.at(need.text));
      jobs[job->id] = std::async(std::launch::async, [this, job, needs] { return run_after(*job, needs); });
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
    return run_cells(shared_, invocation_, job, scope, expansion, after_new_work, cancel);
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
                                const std::stop_token& cancel) {
  const std::stop_source own_cancel;
  const std::stop_callback on_cancel(cancel, [&] { own_cancel.request_stop(); });
  const auto& workflow = invocation.workflow;
  const auto membership = TRY(
      join_concurrency_group(shared, workflow.concurrency, invocation.scope, invocation.groups, own_cancel));
  auto result = Graph(shared, invocation, own_cancel.get_token()).run(plan);
  if (own_cancel.stop_requested()) result.conclusion = Conclusion::cancelled;
  if (membership && membership->is_displaced()) {
    shared.events.note(
        fmt::format("a later run or job in its concurrency group cancelled {}", workflow.file));
  }
  return result;
}

}  // namespace wheelmill::run
