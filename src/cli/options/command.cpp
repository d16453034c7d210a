#include "cli/options/command.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/fd.hpp"
#include "json/json.hpp"

namespace wheelmill::cli {

Strings Option::spellings() const {
  const auto parts = split(names, ',');
  return is_positional() ? Strings() : Strings(parts.begin(), parts.end());
}

std::vector<std::pair<std::string, const Command*>> all_commands(const Command& program) {
  std::vector<std::pair<std::string, const Command*>> all{{"", &program}};
  for (const auto& subcommand : program.subcommands) {
    for (const auto& [path, command] : all_commands(subcommand))
      all.emplace_back(path.empty() ? subcommand.name : subcommand.name + " " + path, command);
  }
  return all;
}

Result<> print(std::string_view text) {
  auto written = write_all(STDOUT_FILENO, text, "to standard output");
  if (!written && written.error().system_code == EPIPE) return {};
  return written;
}

Result<> print_json(const json::Value& document) {
  return print(json::to_json(document, json::JsonStyle::pretty) + "\n");
}

void print_to_stderr(std::string_view text) { best_effort(write_all(STDERR_FILENO, text)); }

}  // namespace wheelmill::cli
