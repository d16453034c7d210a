#include "check/cells/cell_steps.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "check/cells/trace.hpp"
#include "check/script/expand.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::check {
namespace {

using workflow::Template;

// For actions inside actions, scripts inside scripts, and `$( )` inside `$( )`.
constexpr int max_nesting = 4;
// Actions that use each other several times could otherwise multiply without end.
constexpr size_t max_steps_of_a_cell = 1000;

// What is known about a cell before any step runs. `knowledge` points into the other members.
struct CellKnowledge {
  CellKnowledge(const plan::PlacedJob& job, const plan::Cell& cell, std::string_view os)
      : inputs(job.plan->scope.contexts.find("inputs") ? job.plan->scope.contexts.find("inputs")->object()
                                                       : json::Object()) {
    const auto& unknowns = job.planned->unknowns;
    for (const auto& [name, awaited] : unknowns.inputs) inputs.set(name, std::string{unknown_part});
    for (const auto& [name, value] : job.scope_of(cell).contexts) {
      if (name != "inputs" && (name != "needs" || unknowns.needs.empty())) contexts.set(name, value);
    }
    knowledge = {
        .matrix = cell.matrix, .job_index = cell.index, .os = os, .inputs = &inputs, .contexts = &contexts};
  }
  CellKnowledge(const CellKnowledge&) = delete;
  CellKnowledge& operator=(const CellKnowledge&) = delete;

  json::Object inputs;
  json::Object contexts;
  Knowledge knowledge;
};

void add_variables(const Template& env, const Knowledge& knowledge, StringMap& variables) {
  StringMap added;
  for (const auto& entry : env.entries) added[entry.key.text] = known_text(entry.value, knowledge);
  for (auto& [name, value] : added) variables[name] = std::move(value);
}

// Appends the script's commands. The commands inside a `$( )` come before the command that contains them.
void add_commands(const Template& script, Dialect dialect, int depth, std::vector<ScriptCommand>& commands) {
  for (auto& command : parse_script(script, dialect).commands) {
    auto words = command.arguments;
    for (const auto& assignment : command.assignments) words.push_back(assignment.value);
    const size_t first = commands.size();
    for (const auto& word : words) {
      for (size_t at = word.text.find("$("); at != std::string::npos && depth < max_nesting;) {
        const size_t end = past_brackets(word.text, at + 1);
        add_commands({.text = word.text.substr(at + 2, std::max(end, at + 3) - at - 3)}, dialect, depth + 1,
                     commands);
        at = word.text.find("$(", end);
      }
    }
    // The failure of a substitution is often ignored, and its variables do not outlive it.
    for (size_t i = first; i < commands.size(); ++i) {
      commands[i].assignments.clear();
      if (command.block != 0 || !command.arguments.empty() || command.after == Link::if_failure)
        commands[i].block = -1;
    }
    commands.push_back(std::move(command));
  }
}

bool starts_compilers(const CellCommand& command) {
  if (is_any_of(command.program, "make ninja nvcc hipcc gcc g++ cc c++ clang clang++"))
    return !command.has("--version") && !command.has("-V");
  if (command.program == "cmake") return command.has("--build");
  if (command.starts("cibuildwheel")) return true;
  if (command.has("setup.py") && !is_any_of(command.program, "sed cp mv cat grep git"))
    return command.has("build") || command.has("build_ext") || command.has("install") ||
           command.has("develop");
  const bool is_pip = command.program.starts_with("pip") || command.has("pip");
  return is_pip && command.installs() &&
         (command.has(".") || command.has("-e") || command.has("--no-build-isolation"));
}

// Returns the path of the shell script that the command runs, or an empty string.
std::string script_run_by(const CellCommand& command) {
  if (command.program.ends_with(".sh")) return command.words[0];
  if (!is_any_of(command.program, "bash sh source .") || command.has("-c")) return {};
  const auto path = std::find_if(command.words.begin() + 1, command.words.end(),
                                 [](const std::string& word) { return !word.starts_with('-'); });
  return path == command.words.end() ? "" : *path;
}

CellCommand docker_command_of(const StringMap& inputs) {
  CellCommand command{.program = "docker", .words = {"docker", "run"}};
  const auto options = value_or(inputs, "options");
  for (const auto word : split_words(options)) command.words.emplace_back(word);
  command.words.push_back(value_or(inputs, "image"));
  return command;
}

void add_flat_steps(const std::vector<workflow::Step>& steps, std::vector<const workflow::Step*>& flat) {
  for (const auto& step : steps) {
    if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body)) {
      add_flat_steps(group->steps, flat);
    } else {
      flat.push_back(&step);
    }
  }
}

}  // namespace

class CellStepReader::Walk {
 public:
  Walk(CellStepReader& reader, const plan::PlacedJob& job) : reader_(reader), job_(job) {}

  std::vector<CellStep> steps(Knowledge knowledge) && {
    const auto& workflow = *job_.plan->source.workflow;
    CellStep outer{
        .file = workflow.file, .is_certain = job_.is_certain(), .environment = reader_.environment_};
    knowledge.env = {&outer.environment};
    add_variables(workflow.env, knowledge, outer.environment);
    add_variables(job_.job().env, knowledge, outer.environment);
    for (const auto* step : flat_steps(job_.job().steps)) {
      outer.job_step = step;
      ++outer.number;
      add_step(*step, outer, knowledge, 0);
    }
    return std::move(steps_);
  }

 private:
  void add_step(const workflow::Step& step, CellStep result, Knowledge knowledge, int depth) {
    knowledge.env = {&result.environment};
    const auto runs = known_condition(step.condition, knowledge);
    if (runs == false || steps_.size() == max_steps_of_a_cell) return;
    const bool may_fail =
        step.continue_on_error && known_value(step.continue_on_error, knowledge) != json::Value(false);
    result.is_certain &= runs.has_value() && !may_fail;
    result.span = step.span;
    add_variables(step.env, knowledge, result.environment);
    visited_.clear();

    if (const auto* run = std::get_if<workflow::RunStep>(&step.body)) {
      const auto shell = known_text(shell_of(*run), knowledge);
      if (const auto words = split_words(shell); !words.empty()) result.shell = words[0];
      add_script(run->script, result.shell, knowledge, result);
    } else if (const auto* call = std::get_if<workflow::UsesStep>(&step.body)) {
      for (const auto& entry : call->with.entries)
        result.inputs[to_lower(entry.key.text)] = known_text(entry.value, knowledge);
      const auto* local = depth < max_nesting ? reader_.repository_.action(call->uses) : nullptr;
      if (local != nullptr && std::holds_alternative<workflow::CompositeAction>(local->action->runs))
        return add_composite(*local, std::move(result), knowledge, depth);
      result.action = call;
      const auto* builtin = workflow::find_builtin_action(action_name(call->uses));
      if (builtin != nullptr && builtin->runs_script)
        add_script(call->with["command"], value_or(result.inputs, "shell"), knowledge, result);
      if (builtin != nullptr && builtin->name == "addnab/docker-run-action")
        result.commands.push_back(docker_command_of(result.inputs));
    }
    steps_.push_back(std::move(result));
  }

  const Template& shell_of(const workflow::RunStep& run) const {
    const auto& of_job = job_.job().run_defaults["shell"];
    return run.shell ? run.shell : of_job ? of_job : job_.plan->source.workflow->run_defaults["shell"];
  }

  void add_composite(const Outline& action, CellStep outer, Knowledge knowledge, int depth) {
    json::Object inputs;
    for (const auto& input : action.action->inputs)
      inputs.set(input.name.text, known_text(input.default_value, knowledge));
    for (auto& [name, value] : std::exchange(outer.inputs, {})) inputs.set(name, std::move(value));
    knowledge.inputs = &inputs;
    outer.file = action.action->file;
    for (const auto* step : flat_steps(action.workflow.jobs[0].steps))
      add_step(*step, outer, knowledge, depth + 1);
  }

  void add_script(const Template& script, const std::string& shell, Knowledge knowledge, CellStep& step) {
    const auto program = to_lower(file_name(shell));
    const bool is_powershell =
        is_any_of(program, "pwsh powershell") || (shell.empty() && knowledge.os == "Windows");
    const auto dialect = is_powershell                                    ? Dialect::powershell
                         : shell.empty() || is_any_of(program, "bash sh") ? Dialect::bash
                                                                          : Dialect::other;
    auto variables = step.environment;
    knowledge.env = {&variables};
    add_script_commands(script, dialect, knowledge, variables, true, 0, step);
  }

  void add_script_commands(const Template& script, Dialect dialect, const Knowledge& knowledge,
                           StringMap& variables, bool is_certain, int depth, CellStep& step) {
    step.writes_outputs |= contains_any(script.text, "GITHUB_OUTPUT ::set-output");
    step.extends_path |= contains_any(script.text, "GITHUB_PATH PATH=");
    const auto text_of = [&](const Argument& argument) {
      auto text = expand(argument.text, script, knowledge);
      // A version that the script reformats is only a guess.
      return text.contains(derived_start) ? text.substr(0, text.find(derived_start)) + unknown_part : text;
    };
    for (const auto& written : reader_.commands_of(script, dialect)) {
      for (const auto& assignment : written.assignments)
        variables[assignment.name] =
            written.block == 0 ? text_of(assignment.value) : std::string{unknown_part};
      CellCommand command{.is_certain = is_certain && written.block == 0 &&
                                        written.before != Link::if_failure &&
                                        written.after != Link::if_failure};
      for (const auto& argument : written.arguments) {
        // An option before the program belongs to `sudo` or `env`.
        if (!command.words.empty() || !argument.text.starts_with('-'))
          command.words.push_back(text_of(argument));
      }
      if (command.words.empty()) continue;
      command.program = to_lower(command.words[0].substr(command.words[0].rfind('/') + 1));
      command.builds = command.program != "echo" && (builds_wheel(written) || starts_compilers(command));
      const auto* file = depth < max_nesting ? find_script(script_run_by(command)) : nullptr;
      const bool is_file_certain = command.is_certain;
      step.commands.push_back(std::move(command));
      if (file != nullptr && visited_.insert(file).second)
        add_script_commands(*file, Dialect::bash, knowledge, variables, is_file_certain, depth + 1, step);
    }
  }

  // A job may have checked the repository out into any directory, so leading directories are dropped until
  // the path names one of its files.
  const Template* find_script(std::string path) {
    while (!path.empty()) {
      if (const auto* file = is_known(path) ? reader_.script_file(path) : nullptr) return file;
      path = path.contains('/') ? path.substr(path.find('/') + 1) : "";
    }
    return nullptr;
  }

  CellStepReader& reader_;
  const plan::PlacedJob& job_;
  std::vector<CellStep> steps_;
  std::set<const Template*> visited_;  // The script files that the current step has already run.
};

const CellStepReader::Commands& CellStepReader::commands_of(const Template& script, Dialect dialect) {
  const auto [entry, is_new] = commands_.try_emplace({&script, dialect});
  if (is_new) add_commands(script, dialect, 0, entry->second);
  return entry->second;
}

const Template* CellStepReader::script_file(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new && !repository_.root().empty()) {
    const auto root = real_path(repository_.root()).value_or(repository_.root());
    const auto file = real_path(join_path(root, path)).value_or("");
    if (is_file(file) && is_within(file, root))
      entry->second = {.form = workflow::Form::literal, .text = read_source(file).value_or("")};
  }
  return entry->second ? &entry->second : nullptr;
}

std::vector<CellStep> CellStepReader::steps_of(const plan::PlacedJob& job, const plan::Cell& cell,
                                               std::string_view os) {
  const CellKnowledge known(job, cell, os);
  return Walk(*this, job).steps(known.knowledge);
}

std::string CellStepReader::container_of(const plan::PlacedJob& job, const plan::Cell& cell) {
  const auto& container = job.job().container;
  if (!container) return {};
  const CellKnowledge known(job, cell, "Linux");
  const auto value = known_value(container["image"] ? container["image"] : container, known.knowledge);
  if (!value) return {unknown_part};
  return value->is(json::Kind::object) ? (*value)["image"].string() : value->string();
}

std::string CellStepReader::text_of(const plan::PlacedJob& job, const plan::Cell& cell,
                                    const workflow::Template& value) {
  if (!value) return {};
  const auto known = known_value(value, CellKnowledge(job, cell, "Linux").knowledge);
  return known ? json::to_text(*known) : std::string{unknown_part};
}

std::vector<const workflow::Step*> flat_steps(const std::vector<workflow::Step>& steps) {
  std::vector<const workflow::Step*> flat;
  add_flat_steps(steps, flat);
  return flat;
}

}  // namespace wheelmill::check
