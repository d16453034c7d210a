#include "run/prepare/refusals.hpp"

#include <algorithm>

#include "run/job/job_containers.hpp"
#include "run/step/builtin_step.hpp"

namespace wheelmill::run {
namespace {

struct Finder {
  const std::string& file;
  const Options& options;
  std::vector<Error> errors;

  void add(Span span, Error error) {
    error.file = file;
    error.span = span;
    const auto same = [&](const Error& other) {
      return other.span == span && other.message == error.message;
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
    if (job.snapshot) add(job.snapshot.key_span, {"wheelmill does not support `snapshot`"});
    check(job.steps);
  }

  void check_labels(const workflow::Job& job, const plan::Cell& cell) {
    const auto labels = labels_of(cell);
    // A call has no runner labels, and labels with expressions are known only after the job's needs have run.
    if (job.call || join(labels, " ").contains("${{")) return;
    if (const auto chosen = backend::choose_runner(options.runners, labels); !chosen)
      add(job.runs_on.span, chosen.error());
  }
};

}  // namespace

std::vector<Error> find_refusals(const workflow::Workflow& workflow, const plan::Plan& plan,
                                 const Options& options) {
  Finder finder{workflow.file, options};
  for (const auto& planned : plan.jobs) {
    if (planned.outlook == plan::Outlook::skipped) continue;
    finder.check(*planned.job);
    for (const auto& cell : planned.cells) finder.check_labels(*planned.job, cell);
  }
  return std::move(finder.errors);
}

}  // namespace wheelmill::run
