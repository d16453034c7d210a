#include "plan/plan.hpp"

#include <algorithm>
#include <map>

#include "base/suggestions.hpp"

namespace wheelmill::plan {
namespace {

using workflow::Job;

std::string condition_text(const Job& job) {
  const auto words = split_words(job.condition.text);
  return join({words.begin(), words.end()}, " ");
}

class Planner {
 public:
  Planner(expr::Scope scope, const MatrixFilter& filter) : scope_(std::move(scope)), filter_(filter) {}

  Result<Plan> plan(const std::vector<const Job*>& jobs) {
    Plan result;
    Strings skipped;
    for (const auto* job : jobs) {
      auto planned = TRY(decide(*job));
      if (planned.outlook == Outlook::skipped && may_have_matrix(*job)) skipped.push_back(job->id);
      if (planned.outlook != Outlook::skipped) TRY(add_cells(planned));
      record(planned);
      result.jobs.push_back(std::move(planned));
    }
    // If some cells are still unknown, --matrix may refer to one of them, so it cannot be validated.
    if (knows_all_cells_) TRY(check_filter(all_cells_, filter_, skipped));
    return result;
  }

 private:
  // Jobs that may prevent later jobs from running. They are passed on through indirect needs too.
  struct Blockers {
    std::string_view skipped;    // The id of a job that will not run.
    std::string_view undecided;  // The id of a job that may not run.
  };

  Blockers inherited(const Job& job) {
    Blockers result;
    for (const auto& need : job.needs) {
      const auto& blockers = blockers_by_job_[need.text];
      if (result.skipped.empty()) result.skipped = blockers.skipped;
      if (result.undecided.empty()) result.undecided = blockers.undecided;
    }
    return result;
  }

  void record(const PlannedJob& planned) {
    auto blockers = inherited(*planned.job);
    if (planned.outlook == Outlook::skipped && blockers.skipped.empty()) blockers.skipped = planned.job->id;
    if (planned.outlook == Outlook::undecided && blockers.undecided.empty())
      blockers.undecided = planned.job->id;
    blockers_by_job_[planned.job->id] = blockers;
  }

  Result<bool> holds(const Job& job, bool needs_succeed) {
    scope_.status = {.success = needs_succeed};
    return evaluate_condition(job.condition, scope_);
  }

  Result<PlannedJob> decide(const Job& job) {
    const auto before = inherited(job);
    const bool none_skipped = before.skipped.empty();
    if (!none_skipped && !uses_status_function(job.condition)) {
      return PlannedJob{&job, Outlook::skipped,
                        fmt::format("it depends on {}, which would not run", quote(before.skipped))};
    }
    if (depends_on_needed_jobs(job)) {
      return PlannedJob{&job, Outlook::undecided,
                        "its condition depends on earlier jobs: " + condition_text(job)};
    }
    const bool runs = TRY(holds(job, none_skipped));
    if (none_skipped && !before.undecided.empty() && runs != TRY(holds(job, false))) {
      return PlannedJob{&job, Outlook::undecided,
                        fmt::format("it depends on {}, which may not run", quote(before.undecided))};
    }
    if (runs) return PlannedJob{&job};
    const bool runs_after_failure =
        uses_function(job.condition, "failure") || uses_function(job.condition, "cancelled");
    return PlannedJob{
        &job, Outlook::skipped,
        fmt::format("its condition is false{}: {}",
                    runs_after_failure ? " unless a job fails or is cancelled" : "", condition_text(job))};
  }

  static bool names_jobs(const expr::Node& node) {
    return ((node.name == "success" || node.name == "failure") && !node.operands.empty()) ||
           std::ranges::any_of(node.operands, names_jobs);
  }

  static bool depends_on_needed_jobs(const Job& job) {
    return uses_context(job.condition, "needs") ||
           std::ranges::any_of(job.condition.expressions, names_jobs, &workflow::Embedded::tree);
  }

  Result<> add_cells(PlannedJob& planned) {
    const Job& job = *planned.job;
    if (job.call) knows_all_cells_ = false;  // The called workflow has its own cells, which are unknown here.
    if (uses_context(job.strategy, "needs")) {
      if (planned.outlook == Outlook::runs) planned.reason = "its matrix depends on earlier jobs";
      planned.outlook = Outlook::undecided;
      knows_all_cells_ = false;
      return {};
    }
    auto expansion = preview_job(job, scope_);
    // Ignore the error: the job's condition may exist to skip the job in exactly this case.
    if (!expansion && planned.outlook == Outlook::undecided) {
      knows_all_cells_ = false;
      return {};
    }
    auto cells = TRY(std::move(expansion)).cells;
    if (!filter_.empty()) all_cells_.insert(all_cells_.end(), cells.begin(), cells.end());
    planned.cells = filter_cells(std::move(cells), filter_);
    if (planned.cells.empty())
      planned = {&job, Outlook::skipped, "none of its cells matches every --matrix option"};
    return {};
  }

  expr::Scope scope_;
  const MatrixFilter& filter_;
  std::map<std::string_view, Blockers> blockers_by_job_;
  std::vector<Cell> all_cells_;
  bool knows_all_cells_ = true;
};

}  // namespace

Result<Plan> make_plan(const workflow::Workflow& workflow, const expr::Scope& scope,
                       const Selection& selection) {
  return Planner(scope, selection.matrix).plan(TRY(select_jobs(workflow, selection.jobs)));
}

expr::Status after_need(expr::Status status, std::string_view result, expr::Status seen_by_need) {
  status.success = status.success && result == "success" && seen_by_need.success;
  status.failure = status.failure || result == "failure" || seen_by_need.failure;
  return status;
}

}  // namespace wheelmill::plan
