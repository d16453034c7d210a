#include "check/types/sites.hpp"

#include "check/types/contexts.hpp"

namespace wheelmill::check {
namespace {

using workflow::Template;

struct SiteList {
  std::vector<Site> sites;
  Site here;

  void add(const Template& source) {
    if (!source.expressions.empty()) sites.push_back({&source, here.contexts, here.steps_done});
    for (const auto& item : source.items) add(item);
    for (const auto& entry : source.entries) add({&entry.key, &entry.value});
  }
  void add(std::initializer_list<const Template*> sources) {
    for (const auto* source : sources) add(*source);
  }

  void add(const JobView& view) {
    const auto& job = *view.job;
    add({&job.name, &job.condition, &job.strategy, &job.concurrency, &job.runs_on, &job.env,
         &job.run_defaults, &job.timeout_minutes, &job.cancel_timeout_minutes, &job.continue_on_error,
         &job.container, &job.services});
    if (job.call) add({&job.call->with, &job.call->secrets});
    for (const auto& each : view.steps) {
      const auto& step = *each.step;
      add({&step.name, &step.condition, &step.env, &step.timeout_minutes, &step.continue_on_error});
      if (each.run) add({&each.run->script, &each.run->shell, &each.run->working_directory});
      if (each.action) add(each.action->with);
      ++here.steps_done;
    }
    add({&job.outputs, &job.environment, &job.snapshot});
  }

  void add(const workflow::Action& action) {
    for (const auto& input : action.inputs) add(input.default_value);
    for (const auto& output : action.outputs) add(output.value);
    if (const auto* docker = std::get_if<workflow::DockerAction>(&action.runs))
      add({&docker->args, &docker->env});
  }
};

}  // namespace

std::vector<Site> find_sites(const Outline& outline, Repository& repository) {
  const auto& workflow = outline.workflow;
  const auto of_file = contexts_of_file(outline, repository);
  SiteList list{.here = {.contexts = of_file}};
  list.add({&workflow.run_name, &workflow.env, &workflow.concurrency});
  for (const auto& trigger : workflow.triggers) {
    for (const auto& input : trigger.inputs) list.add(input.default_value);
    for (const auto& output : trigger.outputs) list.add(output.value);
  }
  for (const auto& job : outline.jobs) {
    list.here = {.contexts = contexts_of_job(job, *of_file, repository)};
    list.add(job);
  }
  if (outline.action) list.add(*outline.action);
  return std::move(list.sites);
}

}  // namespace wheelmill::check
