// A workflow file as types. Every key that GitHub accepts is here, with its place in the file.
//
// A key that the file leaves out is an absent Template. Some keys never hold an expression; they are
// templates too, for the sake of their spans, and `literal` or `text` has their value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

// A piece of plain text and its place.
struct Word {
  std::string text;
  Span span;
};

enum class UsesKind {
  repository,       // owner/name[/path]@ref
  local,            // ./path, in the workspace
  same_repository,  // $/path, at the commit of the file that names it
  docker,           // docker://image
};

struct Uses {
  UsesKind kind = UsesKind::repository;
  std::string text;        // As written.
  std::string repository;  // "owner/name".
  std::string path;        // Without "./" or "$/". For docker, the image.
  std::string ref;
  Span span;
};

struct Step;

struct RunStep {
  Template script;
  Template shell;
  Template working_directory;
};

struct UsesStep {
  Uses uses;
  Template with;
};

// `wait`, `wait-all` or `cancel`, which act on background steps.
struct ControlStep {
  Word keyword;
  std::vector<Word> targets;
};

struct ParallelStep {
  Span span;
  std::vector<Step> steps;
};

struct Step {
  std::string id;  // "__run", "__actions_checkout_2" and so on, where the file gives none.
  bool id_is_generated = false;
  Span span;
  Template name;
  Template condition;
  Template env;
  Template timeout_minutes;
  Template continue_on_error;
  Template background;
  std::variant<RunStep, UsesStep, ControlStep, ParallelStep> body;
};

// What a job that calls a reusable workflow has in place of steps.
struct WorkflowCall {
  Uses uses;
  Template with;
  Template secrets;  // A mapping, or the literal "inherit".
};

struct Job {
  std::string id;
  Span span;                // Of the id.
  std::vector<Word> needs;  // Each once, spelled as that job's id is.
  Template name;
  Template condition;
  Template strategy;
  Template permissions;
  Template concurrency;
  Template cache_mode;

  std::optional<WorkflowCall> call;  // With it, all that follows is absent.

  Template runs_on;
  Template env;
  Template run_defaults;  // `defaults.run`, with the keys "shell" and "working-directory".
  Template outputs;
  Template timeout_minutes;
  Template cancel_timeout_minutes;
  Template continue_on_error;
  Template container;
  Template services;
  Template environment;
  Template snapshot;
  std::vector<Step> steps;
};

enum class InputType { string, boolean, number, choice, environment };

struct Input {
  Word name;
  std::string description;
  InputType type = InputType::string;
  bool required = false;
  Template default_value;
  std::vector<Word> options;
};

struct Secret {
  Word name;
  std::string description;
  bool required = false;
};

struct Output {
  Word name;
  std::string description;
  Template value;
};

// `branches`, `tags-ignore`, `types` and their like.
struct Filter {
  Word key;
  std::vector<Word> values;
};

struct Schedule {
  Word cron;
  std::optional<Word> timezone;
};

struct Trigger {
  Word event;
  std::vector<Filter> filters;  // Only those that the event has.
  std::vector<Input> inputs;    // workflow_dispatch and workflow_call.
  std::vector<Secret> secrets;  // workflow_call.
  std::vector<Output> outputs;  // workflow_call.
  std::vector<Schedule> schedules;
};

struct Workflow {
  std::string file;
  std::string name;  // Empty when the file gives none; GitHub then shows the file's path.
  std::string description;
  Template run_name;
  std::vector<Trigger> triggers;
  Template env;
  Template run_defaults;
  Template concurrency;
  Template permissions;
  Template cache_mode;
  std::vector<Job> jobs;  // In the file's order.
};

// Null when there is none. Job ids ignore case.
const Job* find_job(const Workflow& workflow, std::string_view id);
const Trigger* find_trigger(const Workflow& workflow, std::string_view event);
const Filter* find_filter(const Trigger& trigger, std::string_view key);

// Each job after all that it needs, and otherwise in the file's order. Jobs that could never start, which
// only an invalid workflow has, are left out.
std::vector<const Job*> job_order(const Workflow& workflow);

}  // namespace wheelmill::workflow
