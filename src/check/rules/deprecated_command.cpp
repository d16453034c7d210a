// deprecated-command: reports workflow commands that files such as GITHUB_OUTPUT have replaced.
#include <algorithm>
#include <array>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

struct OldCommand {
  std::string_view start;
  std::string_view file;
  bool is_disabled = false;
};

constexpr std::array<OldCommand, 4> old_commands{{
    {"::set-output name=", "GITHUB_OUTPUT"},
    {"::save-state name=", "GITHUB_STATE"},
    {"::set-env name=", "GITHUB_ENV", true},
    {"::add-path::", "GITHUB_PATH", true},
}};

// Returns the `echo` whose first argument starts at offset `at`. Returns null if there is none, or if its
// output is piped or redirected.
const ScriptCommand* echo_of(const Script& script, size_t at) {
  const auto after = std::ranges::upper_bound(script.commands, at, {}, &ScriptCommand::offset);
  if (after == script.commands.begin()) return nullptr;
  const auto& echo = *(after - 1);
  if (echo.arguments.size() < 2 || echo.arguments[0].text != "echo" || !echo.outputs.empty() ||
      echo.after == Link::pipe) {
    return nullptr;
  }
  const auto before = script.text.substr(echo.arguments[1].offset, at - echo.arguments[1].offset);
  const auto rest = script.text.substr(echo.offset + echo.length);
  const bool is_redirected =
      rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size())).starts_with('>');
  return at >= echo.arguments[1].offset && is_any_of(before, "\" '") != before.empty() && !is_redirected
             ? &echo
             : nullptr;
}

// Returns the edits for --fix. There are none unless the shell is known and the command appears in the file
// exactly as in the script, without YAML escapes or folding.
std::vector<Edit> rewrite_command(Subject& subject, const JobView& job, const StepView& step,
                                  const OldCommand& old, size_t at) {
  const auto& source = step.run->script;
  const bool is_sure_of_shell = step.shell || std::ranges::all_of(job.cells, [](const Cell& cell) {
                                  return is_any_of(cell.os, "Linux macOS");
                                });
  const auto* echo = step.script.is_posix() && is_sure_of_shell ? echo_of(step.script, at) : nullptr;
  if (!echo || subject.source.from(source.span).starts_with('"')) return {};

  const auto command = step.script.text.substr(at, echo->offset + echo->length - at);
  const auto span = subject.source.locate(source, at, command.size());
  if (subject.source.at(span) != command) return {};
  const auto edit = [&](size_t offset, size_t length, std::string text) {
    return Edit{{span.line, span.column + static_cast<int>(offset), static_cast<int>(length)},
                std::move(text)};
  };
  std::vector<Edit> edits{edit(0, old.start.size(), "")};
  if (old.start.ends_with('=')) {
    const size_t end = command.find("::", old.start.size());
    const auto name = command.substr(old.start.size(), end - old.start.size());
    const auto is_plain = [](char character) { return is_name_character(character) || character == '-'; };
    if (end == std::string_view::npos || name.empty() || !std::ranges::all_of(name, is_plain)) return {};
    edits.push_back(edit(end, 2, "="));
  }
  edits.push_back(edit(span.length, 0, fmt::format(" >> \"${}\"", old.file)));
  return edits;
}

bool is_commented_out(std::string_view text, size_t at) {
  constexpr size_t longest_line = 1000;
  const auto before = text.substr(0, at).substr(at - std::min(at, longest_line));
  return trim(before.substr(before.rfind('\n') + 1)).starts_with('#');
}

}  // namespace

void check_deprecated_command(Subject& subject) {
  if (!subject.outline.loaded.text.contains("::")) return;
  const bool allows_disabled = subject.outline.loaded.text.contains("ACTIONS_ALLOW_UNSECURE_COMMANDS");
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      const auto text = step.script.text;
      // Escapes such as %0A are not decoded in the new files, so a script that has them gets no fix.
      const bool has_escapes = contains_any(text, "%0A %0D %25");
      for (const auto& old : old_commands) {
        for (size_t at = text.find(old.start); at != std::string_view::npos;
             at = text.find(old.start, at + 1)) {
          if (is_commented_out(text, at)) continue;
          const auto name = old.start.substr(2, old.start.find_first_of(" :", 2) - 2);
          const bool fails = old.is_disabled && !allows_disabled;
          const bool is_sure = fails && echo_of(step.script, at);
          const auto span = subject.source.locate(step.run->script, at, 2 + name.size());
          auto fix = has_escapes ? std::vector<Edit>() : rewrite_command(subject, job, step, old, at);
          subject
              .report(is_sure ? Severity::error : Severity::warning, span,
                      fail("the workflow command {} is {}", quote(name), fails ? "disabled" : "deprecated")
                          .help(R"(write echo "{}" >> "${}")",
                                old.start.ends_with('=') ? "NAME=VALUE" : "DIRECTORY", old.file))
              .fix = std::move(fix);
        }
      }
    }
  }
}

}  // namespace wheelmill::check
