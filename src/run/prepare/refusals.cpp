#include "run/prepare/refusals.hpp"

#include <algorithm>

#include "plan/tree.hpp"
#include "run/job/job_containers.hpp"
#include "run/step/builtin_step.hpp"

namespace wheelmill::run {
namespace {

struct Finder {
  const Options& options;
  std::string file;
  std::vector<Error> errors;

  void add(Span span, Error error) {
    error.file = file;
    error.span = span;
    const auto same = [&](const Error& other) {
      return other.file == file && other.span == span && other.message == error.message;
    };
    if (std::ranges::none_of(errors, same)) errors.push_back(std::move(error));
  }

  void check(const workflow::UsesStep& step) {
    const auto* builtin = builtin_for(step.uses, options);
    if (builtin == nullptr) return;
    for (const auto& entry : step.with.entries) {
      if (workflow::has_expression(entry.value)) continue;  // Checked when the step runs.
      const auto checked = actions::check_input(*builtin, entry.key.text, entry.value.text);
      if (!checked) add(entry.key.span, checked.error());
    }
  }

  void check(const std::vector<workflow::Step>& steps) {
    for (const auto& step : steps) {
      // A step with a condition may be meant for another system, so it is checked only if it really runs.
      if (const auto* call = std::get_if<workflow::UsesStep>(&step.body); call != nullptr && !step.condition)
        check(*call);
      if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body)) check(group->steps);
    }
  }

  void check(const workflow::Job& job) {
    for (const auto& error : refused_container_options(job, options.containers)) add(error.span, error);
    check_features(job);
  }

  void check_features(const workflow::Job& job) {
    if (job.snapshot) add(job.snapshot.key_span, {"wheelmill does not support `snapshot`"});
    check(job.steps);
  }

  void check(const plan::PlannedJob& planned) {
    if (planned.outlook == plan::Outlook::skipped) return;
    const auto& job = *planned.job;
    // A call has no runner labels, and some labels are known only after the job's needs have run.
    if (job.call || planned.cells.empty() || planned.unknowns.hide(job.runs_on)) return check(job);
    const auto& why_left_out = options.selection.why_left_out;
    auto cells = planned.cells;
    std::erase_if(cells, [&](const plan::Cell& cell) { return why_left_out && !why_left_out(cell).empty(); });
    if (!cells.empty()) check(job);
    for (const auto& cell : cells) {
      const auto chosen = backend::choose_runner(options.runners, labels_of(cell));
      if (chosen) continue;
      auto error = chosen.error();
      error.help += "; --only-runnable leaves out the cells that have no runner";
      add(job.runs_on.span, std::move(error));
    }
  }
};

}  // namespace

std::vector<Error> find_refusals(const workflow::Workflow& workflow, const plan::Plan& plan,
                                 const Options& options) {
  Finder finder{options, workflow.file};
  for (const auto& planned : plan.jobs) finder.check(planned);
  return std::move(finder.errors);
}

std::vector<Error> find_all_refusals(const plan::Plan& plan, const Options& options) {
  Finder finder{options};
  for (const auto& placed : plan::all_jobs(plan)) {
    finder.file = placed.file();
    if (placed.callers_are_certain) finder.check(*placed.planned);
  }
  return std::move(finder.errors);
}

std::vector<Error> find_unsupported(const std::string& file, const workflow::Job& job,
                                    const Options& options) {
  Finder finder{options, file};
  finder.check_features(job);
  return std::move(finder.errors);
}

}  // namespace wheelmill::run
