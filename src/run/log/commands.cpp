#include "run/log/commands.hpp"

#include <algorithm>

#include "charset/charset.hpp"

namespace wheelmill::run {
namespace {

// Decodes the %XX escapes of line endings, of `%` and of the characters in `special`.
std::string unescape(std::string_view text, std::string_view special) {
  auto plain = replace_all(replace_all(text, "%0D", "\r"), "%0A", "\n");
  for (const char c : special) plain = replace_all(plain, fmt::format("%{:02X}", int{c}), std::string(1, c));
  return replace_all(plain, "%25", "%");
}

WorkflowCommand read_head(std::string_view head, char separator, std::string_view special) {
  const size_t space = head.find(' ');
  WorkflowCommand command{to_lower(head.substr(0, space))};
  if (space == std::string_view::npos) return command;
  for (const auto property : split(trim(head.substr(space + 1)), separator)) {
    const size_t equals = property.find('=');
    if (equals == std::string_view::npos || equals == 0 || equals + 1 == property.size()) continue;
    command.properties[to_lower(property.substr(0, equals))] = unescape(property.substr(equals + 1), special);
  }
  return command;
}

}  // namespace

std::optional<WorkflowCommand> parse_command(std::string_view line) {
  const auto start = line.substr(std::min(line.find_first_not_of(" \t\f\v"), line.size()));
  if (const size_t end = start.find("::", 2); start.starts_with("::") && end != std::string_view::npos) {
    auto command = read_head(start.substr(2, end - 2), ',', ":,");
    command.data = unescape(start.substr(end + 2), "");
    return command;
  }
  const size_t open = line.find("##[");
  const size_t close = line.find(']', open);
  if (close == std::string_view::npos) return std::nullopt;
  auto command = read_head(line.substr(open + 3, close - open - 3), ';', ";]");
  command.data = unescape(line.substr(close + 1), ";]");
  return command;
}

std::string decode_command_file(std::string_view bytes) { return charset::to_utf8_if_marked(bytes); }

Result<> parse_assignments(std::string_view text, bool on_windows,
                           const std::function<void(std::string, std::string)>& take) {
  const auto lines = on_windows ? split_lines(text) : split(text, '\n');
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->empty()) continue;
    const size_t equals = line->find('=');
    const size_t block = line->find("<<");
    const auto name = line->substr(0, std::min(equals, block));
    if (name.empty() || name == *line || (block < equals && block + 2 == line->size())) {
      return fail("the line \"{}\" is neither NAME=VALUE nor NAME<<DELIMITER", *line);
    }
    if (equals < block) {
      take(std::string(name), std::string(line->substr(equals + 1)));
      continue;
    }
    const auto delimiter = line->substr(block + 2);
    const auto first = line + 1;
    line = std::find(first, lines.end(), delimiter);
    if (line == lines.end())
      return fail(R"(missing delimiter line "{}" after the value of "{}")", delimiter, name);
    take(std::string(name), first == line ? "" : std::string(first->begin(), line[-1].end()));
  }
  return {};
}

}  // namespace wheelmill::run
