#include "check/script/linter.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/unicode.hpp"

namespace wheelmill::check {
namespace {

// Replaces each expression with underscores of the same length, so that positions in the script stay valid.
std::string without_expressions(const Template& source) {
  auto text = source.text;
  for (const auto& expression : source.expressions)
    text.replace(expression.offset, expression.length, expression.length, '_');
  return text;
}

struct LinterMessage {
  size_t script = 0;
  size_t offset = 0;
  std::string message;
};

std::optional<LinterMessage> parse_linter_message(std::string_view line,
                                                  const std::vector<std::vector<std::string_view>>& scripts) {
  const auto fields = split(line, ':');
  if (fields.size() < 4) return std::nullopt;
  const auto index = static_cast<size_t>(parse_integer(fields[0]).value_or(-1));
  if (index >= scripts.size() || scripts[index].empty()) return std::nullopt;
  const auto& lines = scripts[index];
  const auto number = std::clamp<int64_t>(parse_integer(fields[1]).value_or(0) - 2, 0, std::ssize(lines) - 1);
  const auto before =
      first_characters(lines[number], std::max<int64_t>(parse_integer(fields[2]).value_or(1) - 1, 0));
  auto message = trim(line.substr(fields[3].data() - line.data()));
  if (is_any_of(trim(fields[3]), "note warning error")) message = trim(message.substr(message.find(':') + 1));
  return LinterMessage{index, static_cast<size_t>(before.data() - lines[0].data()) + before.size(),
                       std::string(message)};
}

Result<std::string> linter_output(Strings command, const std::vector<LintedScript>& scripts,
                                  const Strings& texts) {
  const auto directory = TRY(TemporaryDirectory::create());
  for (size_t i = 0; i < scripts.size(); ++i) {
    command.push_back(std::to_string(i));
    TRY(write_file(join_path(directory.path(), command.back()),
                   scripts[i].first_line + "\n" + texts[i] + "\n"));
  }
  const auto result = TRY(capture({.arguments = std::move(command), .directory = directory.path()}));
  // Both linters exit with status 1 when they find a problem. pyflakes prints syntax errors to standard
  // error.
  if (result.status <= 1) return result.output + result.error;
  return fail("it exited with {}: {}", result.status,
              trim(result.error).substr(0, trim(result.error).find('\n')));
}

}  // namespace

void run_linter(Subject& subject, Strings command, const std::vector<LintedScript>& scripts,
                std::string_view help) {
  const auto name = command[0];
  const auto program = scripts.empty() ? std::nullopt : find_program(name, subject.options.search_path);
  if (!program) return;
  command[0] = real_path(parent_path(*program)).value_or(".") + "/" + name;
  Strings texts;
  for (const auto& script : scripts) texts.push_back(without_expressions(*script.source));
  const auto output = linter_output(std::move(command), scripts, texts);
  if (!output) {
    subject.warning(scripts[0].source->span, fail("cannot run {}: {}", name, output.error().message)
                                                 .help("fix the installation, or pass --ignore {}", name));
    return;
  }
  std::vector<std::vector<std::string_view>> lines;
  for (const auto& text : texts) lines.push_back(split_lines(text));
  for (const auto line : split_lines(*output)) {
    const auto parsed = parse_linter_message(line, lines);
    if (!parsed) continue;
    const auto& text = texts[parsed->script];
    const size_t length = std::min(text.find_first_of(" \n", parsed->offset), text.size()) - parsed->offset;
    subject.warning(subject.source.locate(*scripts[parsed->script].source, parsed->offset, length),
                    fail("{}", parsed->message).help("{}", help));
  }
}

}  // namespace wheelmill::check
