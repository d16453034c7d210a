#include "run/prepare/replacements.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "json/json.hpp"
#include "workflow/load.hpp"

namespace wheelmill::run {
namespace {

// For a called workflow of another repository, `file` has the form "owner/name/path@ref".
bool is_meant_for(const Replacement& rule, const std::string& file) {
  const auto path = file.substr(0, file.find('@'));
  return rule.workflow.empty() || rule.workflow == file || rule.workflow == path ||
         rule.workflow == file_name(path);
}

bool chooses(const Replacement& rule, const workflow::Step& step, size_t index) {
  const auto* call = std::get_if<workflow::UsesStep>(&step.body);
  if (call == nullptr && !std::holds_alternative<workflow::RunStep>(step.body)) return false;
  const auto uses = call != nullptr ? call->uses.text : "";
  return (rule.id.empty() || (!step.id_is_generated && equal_ignoring_case(rule.id, step.id))) &&
         (rule.name.empty() || trim(rule.name) == trim(step.name.text)) &&
         (rule.uses.empty() || equal_ignoring_case(rule.uses, uses) ||
          equal_ignoring_case(rule.uses, uses.substr(0, uses.find('@')))) &&
         (rule.index == 0 || rule.index == index);
}

// Lists the steps in file order. A `parallel` group is replaced by its members.
void list_steps(std::vector<workflow::Step>& steps, std::vector<workflow::Step*>& listed) {
  for (auto& step : steps) {
    if (auto* group = std::get_if<workflow::ParallelStep>(&step.body)) {
      list_steps(group->steps, listed);
    } else {
      listed.push_back(&step);
    }
  }
}

std::string title_of(const workflow::Step& step) {
  if (step.name) return step.name.text;
  if (const auto* call = std::get_if<workflow::UsesStep>(&step.body)) return call->uses.text;
  const auto* run = std::get_if<workflow::RunStep>(&step.body);
  const auto script = run != nullptr ? trim(run->script.text) : "";
  return std::string(script.substr(0, script.find('\n')));
}

Result<size_t> choose_step(const Replacement& rule, const std::vector<workflow::Step*>& steps,
                           const std::string& file) {
  Strings titles;
  Strings chosen;
  size_t found = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    titles.push_back(title_of(*steps[i]));
    if (!chooses(rule, *steps[i], i + 1)) continue;
    chosen.push_back(std::to_string(i + 1));
    found = i;
  }
  if (chosen.size() == 1) return found;
  if (chosen.empty()) {
    return fail("the job \"{}\" of {} has no such step", rule.job, file)
        .help("{}{}", offer_choices(rule.name, titles, "steps"),
              rule.workflow.empty() ? ". If another workflow is meant, name it with `workflow`" : "");
  }
  return fail("this replacement matches the steps {} of the job \"{}\"", join(chosen, " and "), rule.job)
      .help("choose one with `index = {}`", chosen.front());
}

// The new step is parsed as part of a small workflow, so that its expressions are checked like those of any
// step. Leading newlines make errors point to the replacement's line in wheelmill.toml.
Result<workflow::Step> make_substitute(const Replacement& rule) {
  using json::Object;
  Object step{{"run", rule.skip ? "true" : rule.script}, {"if", "!'skipped by wheelmill.toml'"}};
  if (!rule.shell.empty()) step.set("shell", rule.shell);
  const Object job{{"runs-on", "any"}, {"steps", json::Array{step}}};
  const auto text = json::to_json(Object{{"on", "push"}, {"jobs", Object{{"any", job}}}});
  auto loaded = workflow::load_workflow(project_settings_file, std::string(rule.span.line - 1, '\n') + text);
  if (!loaded.errors.empty()) return Failure(loaded.errors.front());
  return std::move(loaded.workflow.jobs.front().steps.front());
}

void replace_step(workflow::Step& step, workflow::Step substitute, bool skip) {
  auto& script = std::get<workflow::RunStep>(substitute.body);
  if (const auto* original = std::get_if<workflow::RunStep>(&step.body)) {
    script.working_directory = original->working_directory;
    if (!script.shell) script.shell = original->shell;
  }
  if (!step.name) {
    step.name = {.form = workflow::Form::literal, .text = "Run " + title_of(step)};
    step.name.literal = step.name.text;
  }
  if (skip) step.condition = std::move(substitute.condition);
  step.body = std::move(script);
}

Result<store::StepReplaced> apply_to_job(const Replacement& rule, workflow::Job& job,
                                         const std::string& file) {
  auto substitute = TRY(make_substitute(rule));
  store::StepReplaced done{.workflow = file, .job_id = job.id, .skipped = rule.skip, .reason = rule.reason};
  if (rule.means_job()) {
    job.condition = std::move(substitute.condition);
    return done;
  }
  if (job.call) {
    return fail("the job \"{}\" has no steps: it calls {}", job.id, job.call->uses.text)
        .help("name a job of the called workflow instead");
  }
  std::vector<workflow::Step*> steps;
  list_steps(job.steps, steps);
  const size_t chosen = TRY(choose_step(rule, steps, file));
  done.index = chosen + 1;
  done.step = title_of(*steps[chosen]);
  replace_step(*steps[chosen], std::move(substitute), rule.skip);
  return done;
}

Error placed(Error error, const Replacement& rule) {
  error.file = project_settings_file;
  error.span = rule.span;
  return error;
}

}  // namespace

std::vector<Error> Replacements::apply(workflow::Workflow& workflow) {
  const std::lock_guard lock(mutex_);
  std::vector<Error> errors;
  for (auto& job : workflow.jobs) {
    std::vector<size_t> taken;
    for (const auto& rule : rules_) {
      if (!is_meant_for(rule, workflow.file) || !equal_ignoring_case(rule.job, job.id)) continue;
      used_.push_back(&rule);
      auto done = apply_to_job(rule, job, workflow.file);
      if (done && std::ranges::count(taken, done->index) > 0) {
        done = fail("an earlier replacement is for the same {}", rule.means_job() ? "job" : "step");
      }
      if (done) {
        taken.push_back(done->index);
        applied_.push_back(*std::move(done));
      } else {
        errors.push_back(placed(done.error(), rule));
      }
    }
  }
  return errors;
}

std::vector<store::StepReplaced> Replacements::applied() const {
  const std::lock_guard lock(mutex_);
  return applied_;
}

std::vector<Error> Replacements::find_unused_replacements(const std::string& directory) const {
  const std::lock_guard lock(mutex_);
  std::vector<Error> errors;
  for (const auto& rule : rules_) {
    const bool is_foreign = rule.workflow.contains("/.github/");
    if (is_foreign || std::ranges::count(used_, &rule) > 0) continue;
    Strings files = list_directory(directory).value_or(Strings{});
    Strings jobs;
    for (const auto& file : files) {
      if (!is_meant_for(rule, ".github/workflows/" + file)) continue;
      const auto loaded = workflow::load_workflow(file, read_file(join_path(directory, file)).value_or(""));
      for (const auto& job : loaded.workflow.jobs) jobs.push_back(job.id);
    }
    if (std::ranges::any_of(jobs, [&](const auto& id) { return equal_ignoring_case(id, rule.job); }))
      continue;
    auto stray = jobs.empty() && !rule.workflow.empty()
                     ? fail("there is no workflow {}", rule.workflow)
                           .help("{}", offer_choices(rule.workflow, files, "workflows"))
                     : fail("no workflow has a job \"{}\"", rule.job)
                           .help("{}", offer_choices(rule.job, jobs, "jobs"));
    errors.push_back(placed(std::move(stray).error(), rule));
  }
  return errors;
}

}  // namespace wheelmill::run
