// lost-env: reports a variable that is set for a later step but never reaches it. Each step runs in a new
// shell, so its variables are lost when it ends.
#include <algorithm>
#include <map>
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

using Names = std::set<std::string_view>;

// Calls `visit` for each variable name in the text, with the text before and after the name.
template <class Visit>
void for_each_name(std::string_view text, const Visit& visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto name = name_at(text.substr(at));
    if (!name.empty()) visit(name, text.substr(0, at), text.substr(at + name.size()));
    at += name.size();
  }
}

// Returns the variables that a step expects from outside: those whose first use is a read without a default
// value.
Names read_by(const StepView& step) {
  Names read;
  for (const auto& command : step.script.commands) {
    if (is_any_of(command.program(), "source . eval")) return {};
  }
  Names seen;
  for (const auto& command : step.script.commands) {
    if (command.program() == "docker") continue;
    const auto text = step.script.written(command);
    // GitHub evaluates expressions before the script starts, so an assignment in the script cannot affect
    // them.
    for (const auto name : step.script.members_read_in(text, "env")) read.insert(name);
    for_each_name(text, [&](auto name, std::string_view before, std::string_view after) {
      if (step.script.is_in_expression(name)) return;
      const bool is_set =
          after.starts_with('=') || (!step.script.is_posix() && trim(after.substr(0, 9)).starts_with('='));
      const bool is_read = before.ends_with('$') || before.ends_with("$env:") ||
                           (before.ends_with("${") && after.starts_with('}'));
      const bool is_bound = is_set || !is_read;
      if (seen.insert(name).second && !is_bound) read.insert(name);
    });
  }
  for (const auto& entry : step.step->env.entries) read.erase(entry.key.text);
  return read;
}

// Returns the variables that may be available to later steps, for example through `env` or GITHUB_ENV.
Names passed_on(const Subject& subject, const JobView& job) {
  Names names{"PATH", "HOME", "PWD", "USER", "SHELL", "LANG", "IFS", "_"};
  for (const auto* env : {&subject.workflow.env, &job.job->env, &job.job->container["env"]}) {
    for (const auto& entry : env->entries) names.insert(entry.key.text);
  }
  for (const auto& step : job.steps) {
    const auto is_env = [](std::string_view name) { return equal_ignoring_case(name, "env"); };
    if (!contains_any(step.script.text, "GITHUB_ENV set-env bashrc profile BASH_ENV /etc/environment") &&
        std::ranges::none_of(step.script.members_read_in(step.script.text, "github"), is_env))
      continue;
    for_each_name(step.script.text, [&](auto name, auto, auto) { names.insert(name); });
  }
  return names;
}

// Returns true if the command cannot use a variable except to print it.
bool only_prints(const Script& script, const ScriptCommand& command) {
  if (contains_any(script.written(command), "( ` ::") || !command.outputs.empty() ||
      command.after == Link::pipe)
    return false;
  return command.arguments.empty() || is_any_of(command.program(), "echo printf cd pwd set write-host");
}

void report_lost(Subject& subject, const StepView& step, const Assignment& assignment,
                 std::string_view reason) {
  const auto advice = !step.script.is_posix() ? fmt::format(R"("{}=..." >> $env:GITHUB_ENV)", assignment.name)
                      : assignment.name == "PATH"
                          ? R"(echo DIRECTORY >> "$GITHUB_PATH")"
                          : fmt::format(R"(echo "{}=..." >> "$GITHUB_ENV")", assignment.name);
  subject.warning(subject.source.locate(step.run->script, assignment.value.offset, assignment.value.length),
                  fail("{} is lost when the step ends, {}", quote(assignment.name), reason)
                      .help("to pass it to later steps, write {}", advice));
}

// Each pair holds an assigned variable and a name that appears in the assigned value.
using Copies = std::set<std::pair<std::string_view, std::string_view>>;

Copies copies_in(const Script& script) {
  Copies copies;
  for (const auto& command : script.commands) {
    for (const auto& copy : command.assignments)
      for_each_name(copy.value.text, [&](auto name, auto, auto) { copies.emplace(copy.name, name); });
  }
  return copies;
}

// Returns true if the assignment restores a value that the script saved earlier in another variable.
bool restores(const Copies& copies, const Assignment& assignment) {
  const std::string_view value = assignment.value.text;
  const auto saved = name_at(value.substr(std::min(value.find_first_not_of("${"), value.size())));
  return value.starts_with('$') && saved.size() + 3 >= value.size() &&
         copies.contains({saved, assignment.name});
}

void check_script_end(Subject& subject, const StepView& step, Names& reported) {
  const auto& script = step.script;
  const bool repeats =
      mentions(script.text, "done") || script.text.contains("()") || mentions(script.text, "trap");
  std::optional<Copies> copies;
  size_t first_print_only = script.commands.size();
  while (first_print_only > 0 && only_prints(script, script.commands[first_print_only - 1]))
    --first_print_only;
  // Start at the last command that does real work, because what that command sets is also lost.
  for (size_t i = first_print_only - (first_print_only > 0 ? 1 : 0); i < script.commands.size(); ++i) {
    const auto& command = script.commands[i];
    if ((repeats && command.block != 0) || !command.outputs.empty()) continue;
    const auto program = command.program();
    const bool activates =
        is_any_of(program, "source .")
            ? command.arguments.size() == 2 && command.arguments[1].text.ends_with("/activate")
            : is_any_of(program, "conda mamba micromamba") && command.has("activate");
    if (activates) {
      subject.warning(
          subject.source.locate(step.run->script, command.offset, command.length),
          fail("activating the environment has no effect, because the activation ends with the step")
              .help(R"(activate the environment in each step, or add its bin directory to "$GITHUB_PATH")"));
    }
    for (const auto& assignment : command.assignments) {
      if (!assignment.is_exported || !command.arguments.empty() || !reported.insert(assignment.name).second)
        continue;
      // Restoring an old value is cleanup, not a mistake.
      if (!copies) copies = copies_in(script);
      if (restores(*copies, assignment)) continue;
      report_lost(subject, step, assignment, "and nothing in the step uses it");
    }
  }
}

void check_job_variables(Subject& subject, const JobView& job) {
  const auto sets_variable = [](const ScriptCommand& command) {
    return !command.assignments.empty() && command.arguments.empty();
  };
  const auto sets_any = [&](const StepView& step) {
    return std::ranges::any_of(step.script.commands, sets_variable);
  };
  const auto first = std::ranges::find_if(job.steps, sets_any);
  std::optional<Names> passed;
  std::map<std::string_view, int> readers;  // For each variable, the line of the next step that reads it.
  for (auto step = job.steps.rbegin(); step != job.steps.rend(); ++step) {
    if (!step->run) continue;
    Names reported;
    for (const auto& command : step->script.commands) {
      if (!sets_variable(command)) continue;
      for (const auto& [name, value, is_exported] : command.assignments) {
        const auto reader = readers.find(name);
        if (reader == readers.end() || mentions(value.text, name)) continue;
        if (!passed) passed = passed_on(subject, job);
        if (passed->contains(name) || !reported.insert(name).second) continue;
        report_lost(subject, *step, {name, value},
                    fmt::format("but the step on line {} reads it", reader->second));
      }
    }
    if (step != job.steps.rbegin() && !contains_any(step->script.text, "GITHUB_ENV GITHUB_PATH"))
      check_script_end(subject, *step, reported);
    if (&*step <= std::to_address(first)) continue;
    for (const auto name : read_by(*step)) readers[name] = step->step->span.line;
  }
}

}  // namespace

void check_lost_env(Subject& subject) {
  for (const auto& job : subject.jobs) check_job_variables(subject, job);
}

}  // namespace wheelmill::check
