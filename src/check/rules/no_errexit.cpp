// no-errexit: reports a custom shell without `-e`. A custom shell replaces GitHub's default options, so only
// the script's last command can then fail the step.
#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

template <class Words, class Text>
bool has_errexit(const Words& words, const Text& text_of) {
  return std::ranges::any_of(words, [&](const auto& word) {
    const std::string_view option = std::invoke(text_of, word);
    return option == "errexit" ||
           (option.starts_with('-') && !option.starts_with("--") && option.contains('e'));
  });
}

// Returns true if the command is a condition, as in `if grep -q a b`. Its failure is then not an error.
bool is_tested(const Script& script, const ScriptCommand& command) {
  auto before = script.text.substr(0, command.offset);
  before = before.substr(0, before.find_last_not_of(" !") + 1);
  return before.ends_with("if") || before.ends_with("while") || before.ends_with("until");
}

// An assignment such as `a=$(command)` returns the command's exit status, unless it uses `export`.
bool runs_a_program(const ScriptCommand& command) {
  return !command.arguments.empty() ||
         std::ranges::any_of(command.assignments, [](const Assignment& assignment) {
           return !assignment.is_exported && assignment.value.text.contains("$(") &&
                  !assignment.value.text.contains("||");
         });
}

// Returns true if a command that does real work can fail unnoticed, because another command runs after it.
bool needs_errexit(const Script& script) {
  // A script that reads an exit status or sets -e or +e already handles failures.
  if (contains_any(script.text, "$? PIPESTATUS")) return false;
  std::set<int> unguarded;  // The blocks in which a command can fail unnoticed.
  bool continues_after_failure = false;
  for (const auto& command : script.commands) {
    const auto program = command.program();
    if (program == "set" && (has_errexit(command.arguments, &Argument::text) || command.has("+e")))
      return false;

    if (!runs_a_program(command) || is_any_of(program, "set for case [ [[ test exit")) continue;
    // Commands in different branches do not follow each other, because only one branch runs.
    continues_after_failure |=
        command.block == 0 ? !unguarded.empty() : unguarded.contains(0) || unguarded.contains(command.block);
    if (command.after == Link::none && command.before != Link::if_failure &&
        !is_any_of(program, "echo printf") && !is_tested(script, command))
      unguarded.insert(command.block);
  }
  return continues_after_failure;
}

}  // namespace

void check_no_errexit(Subject& subject) {
  std::map<const Template*, std::vector<int>> lines_by_shell;
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (!step.shell || !step.script.is_posix() || !step.shell->text.contains("{0}")) continue;
      if (has_errexit(split_words(step.shell->text), std::identity()) || !needs_errexit(step.script))
        continue;
      lines_by_shell[step.shell].push_back(step.run->script.span.line);
    }
  }
  for (const auto& [shell, lines] : lines_by_shell) {
    const auto others = lines.size() > 1 ? fmt::format(", and {} more,", lines.size() - 1) : "";
    subject.warning(
        shell->span,
        fail("this shell has no -e, so the script on line {}{} can continue after a command fails", lines[0],
             others)
            .help("write {}", quote(replace_all(shell->text, "{0}", "-e {0}"))));
  }
}

}  // namespace wheelmill::check
