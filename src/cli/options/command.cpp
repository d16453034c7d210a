#include "cli/options/command.hpp"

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

std::vector<ExampleLine> examples_of(const std::string& path, const Command& command) {
  std::vector<ExampleLine> lines;
  for (const auto& [purpose, arguments] : command.examples) {
    Strings words{"wheelmill", path, arguments};
    std::erase(words, "");
    lines.push_back({purpose, join(words, " ")});
  }
  if (!lines.empty()) return lines;
  for (const auto& subcommand : command.subcommands) {
    const auto own = examples_of(path + " " + subcommand.name, subcommand);
    if (!own.empty()) lines.push_back(own.front());
  }
  return lines;
}

}  // namespace wheelmill::cli
