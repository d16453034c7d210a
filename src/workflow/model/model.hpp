// The typed form of a workflow file, so that other code does not have to walk YAML. Every key that GitHub
// accepts is here, with its position in the file for error messages.
//
// A key that the file omits is an absent Template. Keys that cannot hold an expression are also Templates,
// because they need a span. Their value is in `literal` or `text`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

// A string without expressions, and its position in the file.
struct Word {
  std::string text;
  Span span;
};

enum class UsesKind {
  repository,       // owner/name[/path]@ref
  local,            // ./path, in the workspace
  same_repository,  // $/path, at the same commit as the file that uses it
  docker,           // docker://image
};

struct Uses {
  UsesKind kind = UsesKind::repository;
  std::string text;        // The whole value, as written in the file.
  std::string repository;  // "owner/name".
  std::string path;        // Without the leading "./" or "$/". For docker, this is the image.
  std::string ref;
  Span span;
  std::string comment;  // For a step that is pinned by commit, the text after the `#` on its line.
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

// A `wait`, `wait-all` or `cancel` step. These steps control background steps.
struct ControlStep {
  Word keyword;
  std::vector<Word> targets;
};

struct ParallelStep {
  Span span;
  std::vector<Step> steps;
};

struct Step {
  std::string id;  // If the file gives no id, a generated one such as "__run" or "__actions_checkout_2".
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

// A call to a reusable workflow. A job has either a call or steps.
struct WorkflowCall {
  Uses uses;
  Template with;
  Template secrets;  // A mapping, or the literal "inherit".
};

struct Job {
  std::string id;
  Span span;                // The position of the id.
  std::vector<Word> needs;  // No duplicates. Each is in the same case as the needed job's id.
  Template name;
  Template condition;
  Template strategy;
  Template permissions;
  Template concurrency;
  Template cache_mode;

  std::optional<WorkflowCall> call;  // If set, all the members below are absent.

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

// A filter of an event, such as `branches`, `tags-ignore` or `types`.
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
  std::vector<Filter> filters;  // Only the filters that the event supports.
  std::vector<Input> inputs;    // For workflow_dispatch and workflow_call.
  std::vector<Secret> secrets;  // For workflow_call.
  std::vector<Output> outputs;  // For workflow_call.
  std::vector<Schedule> schedules;
};

struct Workflow {
  std::string file;
  std::string name;  // Empty if the file has no `name`. GitHub then shows the file's path.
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

// These return null if there is no match. Job ids are case-insensitive.
const Job* find_job(const Workflow& workflow, std::string_view id);
const Trigger* find_trigger(const Workflow& workflow, std::string_view event);
const Filter* find_filter(const Trigger& trigger, std::string_view key);

// Sorts the jobs so that each comes after the jobs that it needs, and otherwise keeps the file's order. Jobs
// that can never start are omitted; only an invalid workflow has such jobs.
std::vector<const Job*> job_order(const Workflow& workflow);

}  // namespace wheelmill::workflow
