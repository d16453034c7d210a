#include "plan/plan.hpp"

#include <algorithm>
#include <map>

#include "base/suggestions.hpp"
#include "plan/call_inputs.hpp"
#include "plan/tree.hpp"

namespace wheelmill::plan {
namespace {

using workflow::Job;

// Matrices of calls multiply, so the planner stops following calls after this many.
constexpr size_t max_followed_calls = 4096;
// GitHub's limit on nested workflows, which also ends a workflow that calls itself.
constexpr size_t max_nested_calls = 9;

std::string condition_text(const Job& job) {
  const auto words = split_words(job.condition.text);
  return join({words.begin(), words.end()}, " ");
}

// What all workflows of one plan share.
struct Planning {
  const Selection& selection;
  const Surroundings& surroundings;
  size_t followed_calls = 0;
};

// How a workflow was called. It is empty for the top-level workflow.
struct Caller {
  std::string id_prefix;
  std::string key_prefix;
  std::map<std::string, JobIds> unknown_inputs;
  size_t depth = 0;
};

class Planner {
 public:
  Planner(Planning& planning, Plan plan, Caller caller)
      : planning_(planning), plan_(std::move(plan)), caller_(std::move(caller)), scope_(plan_.scope) {}

  Result<Plan> plan(const std::vector<const Job*>& jobs) && {
    for (const auto* job : jobs) {
      auto planned = start(*job);
      TRY(decide(planned));
      if (planned.outlook != Outlook::skipped) TRY(add_cells(planned));
      if (planned.outlook != Outlook::skipped && job->call) add_calls(planned);
      record(planned);
      plan_.jobs.push_back(std::move(planned));
    }
    return std::move(plan_);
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

  // Finds out which of the job's needs have already run, and puts their results in the scope.
  PlannedJob start(const Job& job) {
    PlannedJob planned{.job = &job, .unknowns = {.inputs = caller_.unknown_inputs}};
    const auto& results = planning_.surroundings.results;
    json::Object needs;
    for (const auto& need : job.needs) {
      if (const auto found = results.find(caller_.key_prefix + need.text); found != results.end()) {
        needs.set(need.text, found->second);
      } else {
        planned.unknowns.needs[to_lower(need.text)] = {caller_.id_prefix + need.text};
      }
    }
    planned.needs = std::move(needs);
    scope_.contexts.set("needs", planned.needs);
    return planned;
  }

  static Result<> conclude(PlannedJob& planned, Outlook outlook, std::string reason) {
    planned.outlook = outlook;
    planned.reason = std::move(reason);
    return {};
  }

  Result<> decide(PlannedJob& planned) {
    const Job& job = *planned.job;
    const auto before = inherited(job);
    const bool none_skipped = before.skipped.empty();
    if (!none_skipped && !uses_status_function(job.condition)) {
      return conclude(planned, Outlook::skipped,
                      fmt::format("it depends on {}, which would not run", quote(before.skipped)));
    }
    if (planned.unknowns.hide(job.condition) ||
        std::ranges::any_of(job.condition.expressions, names_jobs, &workflow::Embedded::tree)) {
      return conclude(planned, Outlook::undecided,
                      "its condition depends on earlier jobs: " + condition_text(job));
    }
    const bool runs = TRY(holds(job, none_skipped));
    if (none_skipped && !before.undecided.empty() && runs != TRY(holds(job, false))) {
      return conclude(planned, Outlook::undecided,
                      fmt::format("it depends on {}, which may not run", quote(before.undecided)));
    }
    if (runs) return {};
    const bool runs_after_failure =
        uses_function(job.condition, "failure") || uses_function(job.condition, "cancelled");
    return conclude(
        planned, Outlook::skipped,
        fmt::format("its condition is false{}: {}",
                    runs_after_failure ? " unless a job fails or is cancelled" : "", condition_text(job)));
  }

  static bool names_jobs(const expr::Node& node) {
    return ((node.name == "success" || node.name == "failure") && !node.operands.empty()) ||
           std::ranges::any_of(node.operands, names_jobs);
  }

  Result<> add_cells(PlannedJob& planned) {
    const Job& job = *planned.job;
    const auto& selection = planning_.selection;
    if (planned.unknowns.hide(job.strategy)) {
      if (planned.outlook == Outlook::undecided) return {};
      return conclude(planned, Outlook::undecided, "its matrix depends on earlier jobs");
    }
    auto expansion = preview_job(job, scope_, planned.unknowns);
    // Ignore the error: the job's condition may exist to skip the job in exactly this case.
    if (!expansion && planned.outlook == Outlook::undecided) return {};
    auto cells = TRY(std::move(expansion)).cells;
    if (!selection.matrix.empty()) planned.unfiltered_cells = cells;
    cells = filter_cells(std::move(cells), selection.matrix);
    if (cells.empty())
      return conclude(planned, Outlook::skipped, "none of its cells matches every --matrix option");

    const bool may_leave_out = selection.why_left_out && !job.call && !planned.unknowns.hide(job.runs_on);
    for (auto& cell : cells) {
      const bool is_left_out = may_leave_out && !selection.why_left_out(cell).empty();
      (is_left_out ? planned.left_out : planned.cells).push_back(std::move(cell));
    }
    if (planned.cells.empty()) return conclude(planned, Outlook::skipped, "none of its cells has a runner");
    return {};
  }

  Result<Callee> find_callee(const Job& job) {
    const auto& find = planning_.surroundings.find_callee;
    if (!find || caller_.depth == max_nested_calls || ++planning_.followed_calls > max_followed_calls)
      return fail("there are too many calls to follow");
    return find(plan_.source, job);
  }

  Result<Plan> plan_call(const PlannedJob& planned, const Cell& cell, const Callee& callee) {
    const Job& job = *planned.job;
    const auto scope = cell_scope(scope_, cell);
    auto inputs = TRY(predict_inputs(*job.call, *callee.workflow, scope, planned.unknowns));
    Plan plan{callee, plan_.scope, predict_secrets(*job.call, plan_.secrets, scope)};
    plan.scope.contexts.set("inputs", inputs.known);
    Caller caller{caller_.id_prefix + job.id + "/",
                  fmt::format("{}{}[{}]/", caller_.key_prefix, job.id, cell.index), std::move(inputs.unknown),
                  caller_.depth + 1};
    return Planner(planning_, std::move(plan), std::move(caller)).plan(job_order(*callee.workflow));
  }

  void add_calls(PlannedJob& planned) {
    for (const auto& cell : planned.cells) {
      const auto callee = find_callee(*planned.job);
      planned.calls.push_back({cell,
                               callee ? plan_call(planned, cell, *callee) : std::unexpected(callee.error()),
                               callee.has_value()});
    }
    const auto starts_nothing = [](const Call& call) {
      return call.plan && std::ranges::all_of(call.plan->jobs, [](const PlannedJob& called) {
               return called.outlook == Outlook::skipped;
             });
    };
    if (planned.calls.empty() || !std::ranges::all_of(planned.calls, starts_nothing)) return;
    planned.cells.clear();
    planned.outlook = Outlook::skipped;
    planned.reason = "none of the jobs that it calls would run";
  }

  Planning& planning_;
  Plan plan_;
  Caller caller_;
  expr::Scope scope_;  // The plan's scope, with the `needs` and the status of the current job.
  std::map<std::string_view, Blockers> blockers_by_job_;
};

}  // namespace

Result<Plan> predict(const workflow::Workflow& workflow, const expr::Scope& scope, const Selection& selection,
                     const Surroundings& surroundings) {
  Planning planning{selection, surroundings};
  return Planner(planning, {{&workflow}, scope, surroundings.secrets}, {})
      .plan(TRY(select_jobs(workflow, selection.jobs)));
}

Result<Plan> make_plan(const workflow::Workflow& workflow, const expr::Scope& scope,
                       const Selection& selection, const Surroundings& surroundings) {
  auto plan = TRY(predict(workflow, scope, selection, surroundings));
  if (knows_all_cells(plan)) TRY(check_selection(plan, selection.matrix));
  return plan;
}

expr::Status after_need(expr::Status status, std::string_view result, expr::Status seen_by_need) {
  status.success = status.success && result == "success" && seen_by_need.success;
  status.failure = status.failure || result == "failure" || seen_by_need.failure;
  return status;
}

}  // namespace wheelmill::plan
