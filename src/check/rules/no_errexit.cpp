// no-errexit: a custom shell replaces GitHub's `-e`, so only a script's last command can fail the step.
#include <algorithm>
#include <functional>
#include <map>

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

bool needs_errexit(const Script& script) {
  // A script that turns it on or off, or looks at a status, has thought of failures.
  if (contains_any(script.text, "$? PIPESTATUS")) return false;
  size_t unguarded = 0;
  for (const auto& command : script.commands) {
    const auto program = command.program();
    if (program == "set" && (has_errexit(command.arguments, &Argument::text) || command.has("+e")))
      return false;
    const bool can_fail = !command.arguments.empty() && !is_any_of(program, "set for case [ [[ test exit");
    if (can_fail && command.after == Link::none &&
        (command.before != Link::if_failure || &command == &script.commands.back()))
      ++unguarded;
  }
  return unguarded > 1;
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
    subject.warning(shell->span,
                    fail("this shell has no -e, so the script on line {}{} can go on after a command fails",
                         lines[0], others)
                        .help("write {}", quote(replace_all(shell->text, "{0}", "-e {0}"))));
  }
}

}  // namespace wheelmill::check
