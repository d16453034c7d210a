#include "check/types/contexts.hpp"

#include "base/suggestions.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::check {
namespace {

using json::Kind;
using workflow::Form;
using workflow::InputType;

// Returns an object type that has a string member for each of the space-separated names.
Type object_with(std::string_view names, Completeness completeness = Completeness::likely) {
  Type object{.kind = Kind::object, .completeness = completeness};
  for (const auto name : split_words(names)) object.add(name, plain_type(Kind::string));
  return object;
}

Type named_object(std::string unknown_member_message, std::string members_noun,
                  Completeness completeness = Completeness::certain) {
  return {.kind = Kind::object,
          .completeness = completeness,
          .unknown_member_message = std::move(unknown_member_message),
          .members_noun = std::move(members_noun)};
}

TypePointer dictionary_of(TypePointer members) {
  return share({.kind = Kind::object, .others = std::move(members)});
}

const TypePointer& strings_type() {
  static const auto type = dictionary_of(plain_type(Kind::string));
  return type;
}

Type make_fixed_contexts() {
  auto github = object_with(
      "action action_path action_ref action_repository action_status actor actor_id api_url base_ref env "
      "event_name event_path graphql_url head_ref job job_workflow_sha output path ref ref_name ref_type "
      "repository repository_id repository_owner repository_owner_id repository_visibility repositoryUrl "
      "run_attempt run_id run_number secret_source server_url sha state step_summary token triggering_actor "
      "workflow workflow_ref workflow_sha workspace");
  github.add("event", plain_type(Kind::object));
  github.add("ref_protected", plain_type(Kind::boolean));
  for (const auto* name : {"retention_days", "artifact_cache_size_limit"}) github.add(name, any_type());

  auto service = object_with("id network");
  service.add("ports", strings_type());
  auto job = object_with("status workflow_ref workflow_sha workflow_repository workflow_file_path");
  job.add("check_run_id", plain_type(Kind::number));
  job.add("container", share(object_with("id network")));
  job.add("services", dictionary_of(share(std::move(service))));

  auto strategy = object_with("");
  strategy.add("fail-fast", plain_type(Kind::boolean));
  for (const auto* name : {"job-index", "job-total", "max-parallel"})
    strategy.add(name, plain_type(Kind::number));

  Type contexts{.kind = Kind::object};
  contexts.add("github", share(std::move(github)));
  contexts.add("job", share(std::move(job)));
  contexts.add("strategy", share(std::move(strategy)));
  contexts.add("runner", share(object_with("arch debug environment name os temp tool_cache workspace")));
  for (const auto* name : {"env", "secrets", "vars"}) contexts.add(name, strings_type());
  return contexts;
}

TypePointer inputs_type(const Outline& outline) {
  if (outline.action) {
    // GitHub's runner also passes inputs that the action does not declare.
    auto inputs = named_object("the action has no input called", "inputs", Completeness::likely);
    for (const auto& input : outline.action->inputs) inputs.add(input.name.text, plain_type(Kind::string));
    return share(std::move(inputs));
  }
  auto inputs = named_object("the workflow has no input called", "inputs");
  for (const auto& trigger : outline.workflow.triggers) {
    for (const auto& input : trigger.inputs) {
      // A number entered in the workflow_dispatch form arrives as a string.
      const auto& number = trigger.event.text == "workflow_call" ? plain_type(Kind::number) : any_type();
      const auto& type = input.type == InputType::boolean  ? plain_type(Kind::boolean)
                         : input.type == InputType::number ? number
                                                           : plain_type(Kind::string);
      const auto* other = inputs.find(input.name.text);
      inputs.add(input.name.text, other ? merge({other->type, type}) : type);
    }
  }
  return share(std::move(inputs));
}

// Adds `github.event.inputs`. A reusable workflow is skipped, because it sees the event of its caller.
void add_event_inputs(Type& contexts, const workflow::Workflow& workflow) {
  const auto* dispatch = find_trigger(workflow, "workflow_dispatch");
  if (!dispatch || find_trigger(workflow, "workflow_call")) return;
  auto inputs = named_object("the workflow has no input called", "inputs");
  for (const auto& input : dispatch->inputs) inputs.add(input.name.text, plain_type(Kind::string));
  Type event{.kind = Kind::object};
  event.add("inputs", share(std::move(inputs)));
  Type github = *contexts.find("github")->type;
  github.add("event", share(std::move(event)));
  contexts.add("github", share(std::move(github)));
}

// A called workflow can get undeclared secrets from `secrets: inherit` or an environment, so the list is
// loose.
void add_declared_secrets(Type& contexts, const workflow::Workflow& workflow) {
  const auto* call = find_trigger(workflow, "workflow_call");
  if (!call || call->secrets.empty() || workflow.triggers.size() > 1) return;
  auto secrets = named_object("the workflow declares no secret called", "secrets", Completeness::loose);
  secrets.add("GITHUB_TOKEN", plain_type(Kind::string));
  for (const auto& secret : call->secrets) secrets.add(secret.name.text, plain_type(Kind::string));
  contexts.add("secrets", share(std::move(secrets)));
}

TypePointer outputs_of_job(const workflow::Job& job, Repository& repository) {
  auto outputs = named_object(fmt::format("job {} has no output called", quote(job.id)), "outputs");
  if (job.call) {
    const auto* callee = repository.workflow(job.call->uses);
    const auto* trigger = callee ? find_trigger(callee->workflow, "workflow_call") : nullptr;
    if (!trigger) return strings_type();
    for (const auto& output : trigger->outputs) outputs.add(output.name.text, plain_type(Kind::string));
  }
  if (!job.outputs.is_valid) return strings_type();
  for (const auto& entry : job.outputs.entries) outputs.add(entry.key.text, plain_type(Kind::string));
  return share(std::move(outputs));
}

TypePointer outputs_of_step(const StepView& step, Repository& repository) {
  if (!step.action) return strings_type();
  const auto& uses = step.action->uses;
  auto outputs = named_object(fmt::format("{} has no output called", quote(uses.text)), "outputs");
  if (const auto* local = repository.action(uses); local && local->loaded.errors.empty()) {
    // Only a composite action is limited to the outputs that it declares.
    if (!std::holds_alternative<workflow::CompositeAction>(local->action->runs))
      outputs.completeness = Completeness::loose;
    for (const auto& output : local->action->outputs) outputs.add(output.name.text, plain_type(Kind::string));
    return share(std::move(outputs));
  }
  const auto* builtin = workflow::find_builtin_action(action_name(uses));
  if (!builtin || builtin->does_nothing || builtin->runs_script) return strings_type();
  outputs.completeness = Completeness::likely;
  const auto version = workflow::version_of(uses).value_or(workflow::newest_action_version);
  for (const auto name : builtin->outputs) {
    if (workflow::check_output_version(*builtin, name, version)) outputs.add(name, plain_type(Kind::string));
  }
  return share(std::move(outputs));
}

TypePointer matrix_type(const workflow::Job& job) {
  const auto& matrix = job.strategy["matrix"];
  const auto id = quote(job.id);
  if (!matrix) {
    if (!job.strategy.is_valid || job.strategy.form == Form::expression) return any_type();
    return share(
        named_object(fmt::format("job {} has no matrix, so there is no matrix key", id), "matrix keys"));
  }
  if (matrix.form != Form::mapping) return plain_type(Kind::object);
  const auto written = type_of(matrix);
  Type axes{.kind = Kind::object, .completeness = written->completeness};
  TypePointer included;
  for (const auto& [key, member] : written->members) {
    const auto& items = member.type->others ? member.type->others : any_type();
    if (key == "include") included = items;
    if (key != "include" && key != "exclude") axes.add(member.name, items);
  }
  const bool includes_nothing =
      !included || (matrix["include"].form == Form::sequence && matrix["include"].items.empty());
  if (!includes_nothing && !included->is(Kind::object)) return plain_type(Kind::object);
  Type all = std::move(axes);
  if (!includes_nothing) all = *merge({share(all), included});
  all.unknown_member_message = fmt::format("the matrix of job {} has no key", id);
  all.members_noun = "matrix keys";
  return share(std::move(all));
}

}  // namespace

TypePointer contexts_of_file(const Outline& outline, Repository& repository) {
  static const Type fixed = make_fixed_contexts();
  Type contexts = fixed;
  contexts.add("inputs", inputs_type(outline));
  add_event_inputs(contexts, outline.workflow);
  add_declared_secrets(contexts, outline.workflow);
  auto jobs = named_object("the workflow has no job called", "jobs");
  for (const auto& job : outline.workflow.jobs) {
    auto type = object_with("result", Completeness::certain);
    type.add("outputs", outputs_of_job(job, repository));
    jobs.add(job.id, share(std::move(type)));
  }
  contexts.add("jobs", share(std::move(jobs)));
  return share(std::move(contexts));
}

TypePointer contexts_of_job(const JobView& job, const Type& of_file, Repository& repository) {
  Type contexts = of_file;
  contexts.add("matrix", matrix_type(*job.job));

  auto needs = named_object(fmt::format("job {} does not need a job called", quote(job.job->id)), "needs");
  for (const auto& need : job.job->needs)
    needs.add(need.text, of_file.find("jobs")->type->find(need.text)->type);
  contexts.add("needs", share(std::move(needs)));

  auto steps = named_object("no earlier step has the id", "ids of earlier steps");
  for (size_t i = 0; i < job.steps.size(); ++i) {
    const auto& step = *job.steps[i].step;
    if (step.id_is_generated || steps.find(step.id)) continue;
    auto type = object_with("conclusion outcome", Completeness::certain);
    type.add("outputs", outputs_of_step(job.steps[i], repository));
    steps.add(step.id, share(std::move(type)), i + 1);
  }
  contexts.add("steps", share(std::move(steps)));
  return share(std::move(contexts));
}

}  // namespace wheelmill::check
