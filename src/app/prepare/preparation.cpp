#include "app/prepare/preparation.hpp"

#include <algorithm>

#include "agent/outer/cache_directory.hpp"
#include "app/config/project_settings.hpp"
#include "app/prepare/argument_files.hpp"
#include "app/prepare/callee_finder.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "json/json.hpp"
#include "run/log/masker.hpp"
#include "run/prepare/refusals.hpp"

namespace wheelmill::app {
namespace {

Result<> load(const Arguments& arguments, Preparation& prepared) {
  prepared.settings = TRY(load_settings());
  prepared.options = TRY(make_run_options(arguments, prepared.settings));
  prepared.mirrors = TRY(find_mirrors(arguments, prepared.settings));
  prepared.variables = json::object_of(TRY(parse_map(arguments.variables, "--var")));
  if (const auto* earlier = prepared.earlier) {
    prepared.file = {earlier->workflow_path, earlier->workflow_name, earlier->source.directory};
    prepared.definition.restore(earlier->files);
  } else if (arguments.workflow_path.empty()) {
    prepared.file = TRY(find_workflow_file(arguments.workflow, TRY(current_directory())));
  } else if (arguments.workflow.empty()) {
    prepared.file = TRY(find_workflow_at(arguments.workflow_path, TRY(current_directory())));
  } else {
    return fail("both -W and \"{}\" name the workflow", arguments.workflow)
        .help("to choose an event, use --event");
  }
  prepared.loaded =
      workflow::load_workflow(prepared.file.name, TRY(prepared.definition.read(prepared.file.path)));
  if (const auto own = join_path(prepared.file.root, run::project_settings_file);
      prepared.definition.has(own)) {
    TRY(read_replacements(TRY(prepared.definition.read(own)), prepared.replacements));
  }
  if (prepared.loaded.errors.empty())
    prepared.loaded.errors = prepared.replacements.apply(prepared.loaded.workflow);
  return {};
}

Result<> find_source(const Arguments& arguments, Preparation& prepared) {
  const auto wait = notify_if_slow("git to find the uncommitted changes", prepared.notify);
  auto& source = prepared.source;
  source =
      prepared.earlier != nullptr
          ? prepared.earlier->source
          : TRY(store::inspect_source(
                prepared.file.root.empty() ? TRY(current_directory()) : prepared.file.root, arguments.ref));
  prepared.private_files = arguments.private_files;
  if (!arguments.repository.empty()) source.repository = arguments.repository;
  TRY(check_repository_name(source.repository));
  prepared.options.job_spec.repository_name = file_name(source.repository);
  prepared.options.groups_directory =
      join_path(agent::CacheDirectory{prepared.settings.cache_directory}.concurrency(),
                to_percent_encoded(to_lower(source.repository)) + store::project_suffix(source));
  prepared.options.source_directory = source.directory;
  prepared.options.job_spec.hidden.push_back(source.directory);
  return {};
}

Result<json::Value> read_payload(store::Definition& definition, const std::string& file) {
  const auto text = TRY(definition.read(file));
  auto payload = json::from_json(without_bom(text));
  if (payload && !payload->is(json::Kind::object))
    payload = fail("the event's payload must be a JSON object");
  if (!payload) payload.error().file = file;
  return payload;
}

// act's files apply to all workflows and events of a repository, so only the inputs that this trigger
// declares are used.
Result<> add_act_inputs(const Arguments& arguments, const workflow::Trigger& trigger, StringMap& inputs) {
  const auto offered = json::object_of(TRY(parse_map(arguments.act_inputs, "--input")));
  const auto given = json::object_of(inputs);
  for (const auto& input : trigger.inputs) {
    const auto* value = offered.object().find(input.name.text);
    if (value != nullptr && given.object().find(input.name.text) == nullptr)
      inputs[input.name.text] = value->string();
  }
  return {};
}

Result<> find_trigger_context(const Arguments& arguments, Preparation& prepared) {
  auto& trigger_context = prepared.trigger_context;
  const auto& workflow = prepared.loaded.workflow;
  if (arguments.event.empty() && !(arguments.activity + arguments.base).empty()) {
    return fail("--activity and --base need --event").help("add the event, such as --event pull_request");
  }
  if (!arguments.event_file.empty())
    trigger_context.given_payload = TRY(read_payload(prepared.definition, arguments.event_file));
  trigger_context.base_branch = arguments.base.empty()
                                    ? trigger_context.given_payload["pull_request"]["base"]["ref"].string()
                                    : arguments.base;
  if (trigger_context.base_branch.empty()) trigger_context.base_branch = prepared.source.default_branch;
  trigger_context.actor = value_or(current_environment(), "USER", "runner");
  trigger_context.run_id = "0";
  trigger_context.token = prepared.options.secrets.at("GITHUB_TOKEN");

  plan::EventRequest request{
      .name = arguments.event,
      .ref = prepared.source.ref,
      .base_branch = trigger_context.base_branch,
      .activity =
          arguments.activity.empty() ? trigger_context.given_payload["action"].string() : arguments.activity,
      .inputs = TRY(parse_map(arguments.inputs, "--input")),
  };
  for (const auto& [name, value] : trigger_context.given_payload["inputs"].object())
    request.inputs.emplace(name, json::to_text(value));
  if (!arguments.event.empty() && prepared.earlier == nullptr) {
    request.changed_files =
        store::changed_files(prepared.source, arguments.event == "push" ? "" : trigger_context.base_branch);
  }
  trigger_context.event = TRY(plan::choose_event(workflow, request));
  if (prepared.earlier != nullptr) {
    trigger_context.base_commit = prepared.earlier->base_commit;
  } else if (trigger_context.event.name.starts_with("pull_request") &&
             prepared.source.ref != "refs/heads/" + trigger_context.base_branch) {
    trigger_context.base_commit = store::branch_commit(prepared.source, trigger_context.base_branch);
  }
  TRY(add_act_inputs(arguments, *trigger_context.event.trigger, request.inputs));
  trigger_context.inputs =
      TRY(plan::resolve_inputs(workflow, trigger_context.event, request.inputs, prepared.scope()));

  auto missing = trigger_context.event.trigger->secrets;
  std::erase_if(missing, [&](const auto& secret) {
    return !secret.required || prepared.options.secrets.contains(to_upper(secret.name.text));
  });
  if (missing.empty()) return {};
  Strings options;
  for (const auto& secret : missing) options.push_back(fmt::format("--secret {}=VALUE", secret.name.text));
  return fail("the secret \"{}\" is required", missing[0].name.text)
      .in(workflow.file)
      .at(missing[0].name.span)
      .help("pass {}, or use --secret-file", join(options, " "));
}

Result<> make_plan(const Arguments& arguments, Preparation& prepared) {
  TRY(find_source(arguments, prepared));
  TRY(find_trigger_context(arguments, prepared));
  prepared.callees.emplace(prepared.source.directory, prepared.definition, prepared.replacements);
  return prepared.make_plan();
}

}  // namespace

expr::Scope Preparation::scope() const {
  return {json::Object{{"github", run::github_context(trigger_context)},
                       {"inputs", trigger_context.inputs},
                       {"vars", variables}}};
}

Result<> Preparation::make_plan(const plan::JobResults& results, Fetching fetching) {
  CalleeFinder finder(*this, fetching);
  plan = TRY(plan::make_plan(loaded.workflow, scope(), options.selection,
                             {std::ref(finder), results, json::object_of(options.secrets)}));
  return {};
}

std::vector<Error> Preparation::obstacles() const {
  auto errors = run::find_all_refusals(plan, options);
  std::ranges::move(obstacles_outside_jobs(), std::back_inserter(errors));
  return errors;
}

bool Preparation::runs_no_job() const {
  return std::ranges::all_of(plan.jobs,
                             [](const auto& job) { return job.outlook == plan::Outlook::skipped; });
}

std::vector<Error> Preparation::obstacles_outside_jobs() const {
  std::vector<Error> errors;
  if (file.root.empty()) {
    errors.push_back(
        {"there is no source to run the workflow on", "run wheelmill from inside the workflow's repository"});
  }
  if (!is_file(options.agent_program)) {
    errors.push_back({fmt::format("the agent is missing: {}", options.agent_program),
                      "the installation's bin and libexec must be in the same directory"});
  }
  if (runs_no_job()) {
    Strings reasons;
    for (const auto& job : plan.jobs)
      reasons.push_back(fmt::format("{} is skipped, because {}", job.job->id, job.reason));
    errors.push_back({"no job would run", join(reasons, "; ")});
  }
  return errors;
}

void Preparation::report(const Error& error, std::string_view severity) const {
  const auto text = error.file == file.name ? loaded.text
                    : error.file == run::project_settings_file
                        ? value_or(definition.files(), join_path(file.root, error.file))
                        : "";
  notify(run::masker_of(options.secrets).mask_pieces(render(error, without_bom(text), severity)));
}

std::unique_ptr<Preparation> prepare(const Arguments& given, const Notify& notify,
                                     const store::Recipe* earlier) {
  std::vector<Error> warnings;
  const auto completed = with_argument_files(given, warnings);
  for (const auto& warning : warnings) notify(render(warning, {}, "warning"));
  if (!completed) {
    notify(render(completed.error()));
    return nullptr;
  }
  const auto& arguments = *completed;
  auto prepared = std::make_unique<Preparation>(earlier, notify);
  auto result = load(arguments, *prepared);
  for (const auto& warning : prepared->loaded.warnings) prepared->report(warning, "warning");
  for (const auto& error : prepared->loaded.errors) prepared->report(error);
  if (!prepared->loaded.errors.empty()) return nullptr;

  if (result) result = make_plan(arguments, *prepared);
  if (!result) {
    prepared->report(result.error());
    return nullptr;
  }
  auto errors = prepared->callees->check_local_calls(prepared->loaded.workflow);
  if (errors.empty() && earlier == nullptr)
    errors =
        prepared->replacements.find_unused_replacements(prepared->source.directory + "/.github/workflows");
  for (const auto& error : errors) prepared->report(error);
  return errors.empty() ? std::move(prepared) : nullptr;
}

}  // namespace wheelmill::app
