#include "workflow/schema/schema.hpp"

#include <algorithm>

#include "workflow/schema/events.hpp"

namespace wheelmill::workflow {
namespace {

using namespace shapes;
using expr::Allowed;

Allowed plus(Allowed allowed, const Strings& contexts) {
  allowed.contexts.insert(allowed.contexts.end(), contexts.begin(), contexts.end());
  std::ranges::sort(allowed.contexts);
  return allowed;
}

// The sets of contexts that keys may use. Each set is named after the stage at which GitHub evaluates its
// keys, or after the key if only one key uses the set.
struct Contexts {
  Allowed run = {.contexts = {"github", "inputs", "vars"}};
  Allowed workflow_env = plus(run, {"secrets"});
  Allowed workflow_outputs = plus(run, {"jobs"});
  Allowed job = plus(run, {"needs"});
  Allowed job_if = {.contexts = job.contexts, .status_functions = true, .status_of_jobs = true};
  Allowed cell = plus(job, {"matrix", "strategy"});
  Allowed cell_with_secrets = plus(cell, {"secrets"});
  Allowed job_defaults = plus(cell, {"env"});
  Allowed credentials = plus(cell, {"env", "secrets"});
  Allowed runner = plus(cell, {"env", "job", "runner", "steps"});
  Allowed runner_with_secrets = plus(runner, {"secrets"});
  Allowed step = {.contexts = runner_with_secrets.contexts, .hash_files = true};
  Allowed step_if = {.contexts = runner.contexts, .status_functions = true, .hash_files = true};

  Allowed input_default = {.contexts = {"github", "job", "matrix", "runner", "strategy"}, .hash_files = true};
  Allowed action_outputs = plus({.contexts = input_default.contexts}, {"env", "inputs", "steps"});
  Allowed action_step = {.contexts = action_outputs.contexts, .hash_files = true};
  Allowed action_if = {.contexts = action_outputs.contexts, .status_functions = true, .hash_files = true};
  Allowed docker = {.contexts = {"inputs"}};
};

const Contexts& allowed_in() {
  static const Contexts contexts;
  return contexts;
}

ShapePointer scalar() { return either(string(), either(boolean(), number())); }
ShapePointer strings_by_name() { return dictionary(string()); }

std::vector<Property> operator+(std::vector<Property> a, const std::vector<Property>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

ShapePointer workflow_dispatch() {
  const auto input = tolerant_record({
      {"description", string()},
      {"type", choice({"string", "boolean", "number", "choice", "environment"})},
      {"required", boolean()},
      {"default", scalar()},
      {"options", sequence(string())},
  });
  return tolerant_record({{"inputs", either(null(), dictionary(input))}});
}

ShapePointer workflow_call() {
  const auto input = record({
      {"description", string()},
      required("type", choice({"string", "boolean", "number"})),
      {"required", boolean()},
      {"default", with(allowed_in().run, scalar())},
  });
  const auto secret = either(null(), record({{"description", string()}, {"required", boolean()}}));
  const auto output =
      record({{"description", string()}, required("value", with(allowed_in().workflow_outputs, string()))});
  return either(null(), record({{"inputs", dictionary(input)},
                                {"secrets", dictionary(secret)},
                                {"outputs", dictionary(output)}}));
}

ShapePointer event(const EventKind& kind) {
  if (kind.name == "workflow_dispatch") return workflow_dispatch();
  if (kind.name == "workflow_call") return workflow_call();
  if (kind.name == "schedule")
    return sequence(tolerant_record({required("cron", word()), {"timezone", word()}}));
  const auto values = either(null(), words());
  std::vector<Property> filters;
  if (!kind.activities.empty()) filters.push_back({"types", values});
  for (const auto filter : split_words(kind.filters)) filters.push_back({filter, values});
  return tolerant_record(std::move(filters));
}

ShapePointer triggers() {
  Strings names;
  std::vector<Property> events;
  for (const auto& kind : event_kinds()) {
    names.emplace_back(kind.name);
    events.push_back({kind.name, event(kind)});
  }
  const auto name = choice(std::move(names));
  return either(either(name, sequence(name)), record(std::move(events)));
}

ShapePointer permissions() {
  std::vector<Property> scopes;
  const auto add = [&](std::string_view names, const ShapePointer& levels) {
    for (const auto name : split_words(names)) scopes.push_back({name, levels});
  };
  add("actions artifact-metadata attestations checks code-quality contents deployments discussions drives "
      "issues "
      "packages pages pull-requests repository-projects security-events statuses",
      choice({"read", "write", "none"}));
  add("models vulnerability-alerts", choice({"read", "none"}));
  add("copilot-requests id-token", choice({"write", "none"}));
  return either(choice({"read-all", "write-all"}), record(std::move(scopes)));
}

ShapePointer cache_mode() { return choice({"read", "write", "write-only", "none"}); }
ShapePointer run_defaults() { return record({{"shell", word()}, {"working-directory", word()}}); }

ShapePointer concurrency() {
  return record(
      {required("group", word()), {"cancel-in-progress", boolean()}, {"queue", choice({"single", "max"})}});
}

ShapePointer strategy() {
  const auto combinations = sequence(dictionary(anything()));
  const auto matrix = record({{"include", combinations}, {"exclude", combinations}}, sequence(anything()));
  return with(allowed_in().job,
              record({{"fail-fast", boolean()}, {"max-parallel", number()}, {"matrix", matrix}}));
}

std::vector<Property> container_keys() {
  return {
      {"image", string()},
      {"options", string()},
      {"env", dictionary(with(allowed_in().runner_with_secrets, string()))},
      {"ports", sequence(word())},
      {"volumes", sequence(word())},
      {"credentials", with(allowed_in().credentials, record({{"username", word()}, {"password", word()}}))},
  };
}

ShapePointer services() {
  const std::vector<Property> overrides = {{"entrypoint", string()}, {"command", string()}};
  return dictionary(either(string(), record(container_keys() + overrides)));
}

ShapePointer steps() {
  const auto text = with(allowed_in().step, string());
  const auto pairs = with(allowed_in().step, strings_by_name());
  const std::vector<Property> any_step = {
      {"id", word()}, {"name", text}, {"continue-on-error", with(allowed_in().step, boolean())}};
  const std::vector<Property> work = {{"if", condition(allowed_in().step_if)},
                                      {"env", pairs},
                                      {"timeout-minutes", with(allowed_in().step, number())}};
  const std::vector<Property> background = {{"background", boolean()}};
  const std::vector<Property> run = {required("run", text), {"shell", word()}, {"working-directory", text}};
  const std::vector<Property> uses = {required("uses", word()), {"with", pairs}};
  const auto in_parallel = variants({record(any_step + work + run), record(any_step + work + uses)});
  return sequence(variants({
      record(any_step + work + background + run),
      record(any_step + work + background + uses),
      record(any_step + std::vector{required("wait", words())}),
      record(any_step + std::vector{required("wait-all", either(null(), boolean()))}),
      record(any_step + std::vector{required("cancel", word())}),
      record({required("parallel", sequence(in_parallel))}),
  }));
}

ShapePointer job() {
  const auto per_cell = [](const ShapePointer& shape) { return with(allowed_in().cell, shape); };
  const std::vector<Property> any_job = {
      {"name", per_cell(string())},           {"needs", words()},
      {"if", condition(allowed_in().job_if)}, {"strategy", strategy()},
      {"permissions", permissions()},         {"concurrency", per_cell(either(word(), concurrency()))},
      {"cache-mode", cache_mode()},
  };
  const auto environment = record(
      {required("name", string()), {"url", with(allowed_in().runner, string())}, {"deployment", boolean()}});
  const auto snapshot =
      record({required("image-name", word()), {"version", word()}, {"if", condition(allowed_in().step_if)}});
  const std::vector<Property> on_runner = {
      required("runs-on", per_cell(either(words(), record({{"group", word()}, {"labels", words()}})))),
      {"env", with(allowed_in().cell_with_secrets, strings_by_name())},
      {"defaults", record({{"run", with(allowed_in().job_defaults, run_defaults())}})},
      {"outputs", dictionary(with(allowed_in().runner_with_secrets, string()))},
      {"timeout-minutes", per_cell(number())},
      {"cancel-timeout-minutes", per_cell(number())},
      {"continue-on-error", per_cell(boolean())},
      {"container", per_cell(either(string(), record(container_keys())))},
      {"services", per_cell(services())},
      {"environment", per_cell(either(string(), environment))},
      {"snapshot", per_cell(either(word(), snapshot))},
      {"steps", steps()},
  };
  const std::vector<Property> call = {
      required("uses", word()),
      {"with", dictionary(per_cell(scalar()))},
      {"secrets", either(choice({"inherit"}), dictionary(with(allowed_in().cell_with_secrets, scalar())))},
  };
  return variants({record(any_job + on_runner), record(any_job + call)});
}

ShapePointer composite_steps() {
  const auto text = with(allowed_in().action_step, string());
  const auto pairs = with(allowed_in().action_step, strings_by_name());
  const std::vector<Property> any_step = {{"id", word()},
                                          {"name", text},
                                          {"if", condition(allowed_in().action_if)},
                                          {"env", pairs},
                                          {"continue-on-error", with(allowed_in().action_step, boolean())}};
  const std::vector<Property> run = {
      required("run", text), required("shell", text), {"working-directory", text}};
  const std::vector<Property> uses = {required("uses", word()), {"with", pairs}};
  return sequence(variants({record(any_step + run), record(any_step + uses)}));
}

ShapePointer action_runs() {
  const std::vector<Property> kind = {{"using", word()}};
  const std::vector<Property> hooks = {{"pre-if", condition(allowed_in().step_if)},
                                       {"post-if", condition(allowed_in().step_if)}};
  const std::vector<Property> node = {required("main", word()), {"pre", word()}, {"post", word()}};
  const std::vector<Property> docker = {required("image", word()),
                                        {"entrypoint", word()},
                                        {"pre-entrypoint", word()},
                                        {"post-entrypoint", word()},
                                        {"args", sequence(with(allowed_in().docker, string()))},
                                        {"env", with(allowed_in().docker, strings_by_name())}};
  return variants({record(kind + std::vector{required("steps", composite_steps())}),
                   record(kind + hooks + node), record(kind + hooks + docker)});
}

}  // namespace

const Shape& workflow_schema() {
  static const auto schema = record({
      {"name", string()},
      {"description", string()},
      {"run-name", with(allowed_in().run, string())},
      required("on", triggers()),
      {"env", with(allowed_in().workflow_env, strings_by_name())},
      {"defaults", record({{"run", run_defaults()}})},
      {"concurrency", with(allowed_in().run, either(string(), concurrency()))},
      {"permissions", permissions()},
      {"cache-mode", cache_mode()},
      required("jobs", dictionary(job())),
  });
  return *schema;
}

const Shape& action_schema() {
  static const auto schema = record(
      {
          {"name", string()},
          {"description", string()},
          {"inputs",
           dictionary(record({{"default", with(allowed_in().input_default, string())}}, anything()))},
          {"outputs", dictionary(record({{"description", string()},
                                         {"value", with(allowed_in().action_outputs, string())}}))},
          required("runs", action_runs()),
      },
      anything());
  return *schema;
}

}  // namespace wheelmill::workflow
